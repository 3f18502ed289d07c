package advisorylock.scenario;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.cluster;
import static advisorylock.scenario.Watch.nextSeconds;
import static advisorylock.scenario.Watch.throughout;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.List;

/** One key on two servers, and what only looks like that. */
class DuplicateIT {
    @Scenario
    void keyHeldOnPrimaryAndReplicaIsDuplicatedUnlessItIsPerMemberOrHandedOver(Launcher launcher) {
        String rules = """
                locks = [
                  { name = split, key = "1" }
                  { name = local, key = "2", per-member = true }
                  { name = handed_over, key = "3" }
                ]""";
        try (Server primary = launcher.start();
                Server replica = launcher.engine().isPostgres() ? primary.standby() : launcher.start("read_only=ON");
                Exporter exporter = watch(Configs.fast(cluster(List.of(primary, replica))) + rules)) {
            Session writer = primary.session("writer").lock("1").lock("2");
            Session reader = replica.session("reader").lock("1").lock("2");

            Scrape split = awaitValue(exporter, 1, "duplicated_keys", "lock", "split");
            assertThat(split.all("holders", "lock", "split"))
                    .extracting(Series::value)
                    .containsExactly(1.0, 1.0);

            for (Session next : List.of(writer, reader, writer, reader)) {
                next.lock("3");
                throughout(exporter, nextSeconds(0.4), scrape -> {
                    assertZero(scrape.where("lock", "handed_over"), "duplicated_keys");
                    assertZero(scrape.where("lock", "local"), "duplicated_keys");
                });
                next.unlock("3");
            }

            reader.unlock("1");
            awaitValue(exporter, 0, "duplicated_keys", "lock", "split");
        }
    }

    @Scenario(POSTGRESQL)
    void otherDatabasesOtherKeyFormsAndSharedHoldersAreNoDuplicates(Launcher launcher) {
        try (Server primary = launcher.start();
                Server standby = primary.standby();
                Exporter exporter = watch(Configs.fast(cluster(List.of(primary, standby))))) {
            String share = "SELECT pg_advisory_lock_shared(9)";
            primary.session("writer").lock("42").lock("1").execute(share);
            standby.session(Account.APP, "postgres", "other-database").lock("42");
            standby.session("reader").lock("0,1").execute(share);

            Scrape scrape = exporter.afterSamples(4);

            assertThat(scrape.all("holders")).extracting(Series::value).containsExactly(3.0, 3.0);
            assertZero(scrape, "duplicated_keys");
        }
    }

    @Scenario
    void oneServerUnderTwoNamesIsNoDuplicate(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(Configs.fast(Configs.cluster(
                        "db", Configs.url(server.engine(), server.member(), "localhost:" + server.port()))))) {
            server.session("job").lock("42");

            Scrape scrape = exporter.afterSamples(4);

            assertThat(scrape.all("holders")).extracting(Series::value).containsExactly(1.0, 1.0);
            assertZero(scrape, "duplicated_keys");
        }
    }
}
