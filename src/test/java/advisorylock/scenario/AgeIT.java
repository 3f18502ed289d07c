package advisorylock.scenario;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.scenario.Watch.ONE_SAMPLE;
import static advisorylock.scenario.Watch.assertNoLockGauges;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.awaitDiagnosis;
import static advisorylock.scenario.Watch.awaitUp;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.throughout;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.List;
import java.util.Map;

/** Ages against a known truth. */
class AgeIT {
    @Scenario
    void leakOnBusyConnectionKeepsAgeing(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server)) {
            Session pooled = server.session("web");
            Truth truth = Truth.of(() -> pooled.lock("42"));
            pooled.keepBusy();
            Scrape first = awaitValue(exporter, 1, "holders");

            Scrape later = awaitAbove(exporter, 3, "held_age_seconds");

            truth.assertNotExaggerated(later, "unnamed");
            // All that may be missing is the part of one interval before the first sighting.
            double sinceFirstSighting = later.value(Truth.SAMPLED_AT) - first.value(Truth.SAMPLED_AT);
            assertThat(later.value("held_age_seconds")).isGreaterThan(sinceFirstSighting - Truth.ROUNDING);
            awaitDiagnosis(exporter, "unnamed", "reused");
        }
    }

    @Scenario
    void idleHolderHasItsFullAgeInTheFirstSample(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session holder = server.session("cron");
            Truth truth = Truth.of(() -> holder.lock("42"));
            Truth.letPass(2);

            try (Exporter exporter = watch(server, ONE_SAMPLE, "unnamed.max-hold = 1s")) {
                Scrape first = exporter.scrape();
                assertThat(first.value("samples_total")).isOne();
                truth.assertProven(first, "unnamed");
                assertThat(first.value("overdue_holds")).isOne();
            }
        }
    }

    @Scenario
    void oldConnectionThatHasJustTakenALockIsYoung(Launcher launcher) {
        String rules = """
                locks = [
                  { name = after_idling, key = "1" }
                  { name = after_a_long_wait, key = "2" }
                  { name = after_a_slow_statement, key = "3" }
                ]""";
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, rules)) {
            Session idler = server.session("idler");
            Session predecessor = server.session("predecessor").lock("2");
            Session waiter = server.session("waiter").waitFor("2");
            Session slow = server.session("slow");
            double slowStart = Truth.now();
            slow.execute(
                    server.engine().isPostgres()
                            ? "SELECT pg_sleep(2), pg_advisory_lock(3)"
                            : "SELECT SLEEP(2), GET_LOCK('3', 0)");

            Map<String, Truth> truths = Map.of(
                    "after_a_slow_statement", new Truth(slowStart + 2, Truth.now()),
                    "after_idling", Truth.of(() -> idler.lock("1")),
                    "after_a_long_wait",
                            Truth.of(() -> {
                                predecessor.unlock("2");
                                waiter.execute("SELECT 1");
                            }));

            assertYoungToOldAndNewExporters(exporter, truths);
        }
    }

    @Scenario({MYSQL, MARIADB})
    void neitherSetTimestampNorARetakeMakesALockOld(Launcher launcher) {
        String rules = "locks = [{ name = replayed, key = replayed }, { name = retaken, key = retaken }]";
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, rules)) {
            Session replayer = server.session("replayer").execute("SET timestamp = 1000000000");
            Session retaker = server.session("retaker").lock("retaken");
            awaitAbove(exporter, 2, "held_age_seconds", "lock", "retaken");

            assertYoungToOldAndNewExporters(
                    exporter,
                    Map.of(
                            "replayed", Truth.of(() -> replayer.lock("replayed")),
                            "retaken",
                                    Truth.of(() -> retaker.execute("DO RELEASE_LOCK('retaken')")
                                            .lock("retaken"))));
        }
    }

    @Scenario
    void restartedExporterKeepsTheUpperBoundOfABusyLeakOverTheLimit(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "unnamed.max-hold = 1s")) {
            Session pooled = server.session("web");
            Truth truth = Truth.of(() -> pooled.lock("42"));
            pooled.keepBusy();
            awaitValue(exporter, 1, "overdue_holds");

            assertThat(exporter.stop()).isZero();
            exporter.start();

            throughout(
                    exporter,
                    scrape -> scrape.all("overdue_holds").stream().anyMatch(holds -> holds.value() == 1),
                    scrape -> {
                        if (scrape.value("member_up") == 0) {
                            assertNoLockGauges(scrape);
                        } else {
                            truth.assertNotExaggerated(scrape, "unnamed");
                            assertThat(scrape.value("held_age_upper_bound_seconds"))
                                    .isGreaterThan(scrape.value("hold_limit_seconds"));
                        }
                    });
        }
    }

    private static void assertYoungToOldAndNewExporters(Exporter exporter, Map<String, Truth> truths) {
        Scrape remembering = exporter.afterSamples(1);
        exporter.restart();
        for (Scrape scrape : List.of(remembering, awaitUp(exporter))) {
            truths.forEach((lock, truth) -> truth.assertNotExaggerated(scrape, lock));
            assertZero(scrape, "overdue_holds");
        }
    }
}
