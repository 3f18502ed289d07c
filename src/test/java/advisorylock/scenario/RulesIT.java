package advisorylock.scenario;

import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitUp;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.Map;
import java.util.stream.Collectors;

/** Giving locks their names. */
class RulesIT {
    @Scenario
    void textKeyNamesTheSameLockOnEveryEngine(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(
                        server, "locks = [{ name = billing_daily_usage, key = billing_daily_usage, max-hold = 2h }]")) {
            Scrape free = exporter.scrape().where("lock", "billing_daily_usage");
            assertZero(free, "holders", "waiters", "held_age_seconds", "wait_age_seconds");
            assertThat(free.value("hold_limit_seconds")).isEqualTo(7200);

            Session holder = server.session("cron").lock("billing_daily_usage");
            awaitValue(exporter, 1, "holders", "lock", "billing_daily_usage");
            if (server.engine().isPostgres()) {
                holder.execute("SELECT pg_advisory_lock(hashtextextended('billing_daily_usage', 0))");
                awaitValue(exporter, 2, "holders", "lock", "billing_daily_usage");
            }
            assertZero(exporter.scrape().where("lock", "unnamed"), "holders");
        }
    }

    @Scenario
    void firstMatchingRuleWinsAndWaitersCountUnderTheHoldersName(Launcher launcher) {
        String ownRules = "locks = [{ name = own, key = \"9,1\" }]";
        String globalRules = """
                unnamed.max-hold = 1s
                locks = [
                  { name = by_user_too, key = "9,*", user = someone_else }
                  { name = family, key = "9,*" }
                  { name = que_jobs, application = "Que*" }
                  { name = web_sessions, key = "7,*", kind = ignore }
                ]""";
        try (Server server = launcher.shared();
                Exporter exporter = watch(Configs.fast(server.cluster("db", ownRules)) + globalRules)) {
            server.session("web")
                    .lock("7,1")
                    .lock("9,1")
                    .lock("9,2")
                    .lock("9,3")
                    .lock("90,1");
            // The catalogue knows this key as Sequel's, but comes after the user's rules.
            server.session("Que-Locker").lock("4966325471869609408");
            server.session("deploy").waitFor("4966325471869609408");

            awaitValue(exporter, 1, "overdue_holds", "lock", "que_jobs");
            Scrape scrape = exporter.afterSamples(1);

            assertThat(scrape.all("holders").stream()
                            .collect(Collectors.toMap(series -> series.label("lock"), Series::value)))
                    .isEqualTo(Map.of(
                            "own",
                            1.0,
                            "by_user_too",
                            0.0,
                            "family",
                            2.0,
                            "que_jobs",
                            1.0,
                            "web_sessions",
                            1.0,
                            "unnamed",
                            1.0));
            assertThat(scrape.value("waiters", "lock", "que_jobs")).isOne();
            assertZero(scrape.where("lock", "web_sessions"), "overdue_holds");
            assertThat(scrape.all("key_held_age_seconds", "lock", "web_sessions"))
                    .isEmpty();
        }
    }

    @Scenario
    void oneUrlInTheEnvironmentIsEnoughToSeeRailsMigrate(Launcher launcher) {
        try (Server server = launcher.shared()) {
            // Rails derives this key from the name of the database, "app".
            server.session("rails").lock("6939591962871035475");
            String url = server.url().replace("://", "://lock_exporter:" + Account.MONITOR.password() + "@");

            try (Exporter exporter =
                    ExporterCommand.withoutConfig().env("DATA_SOURCE_NAME", url).start()) {
                Scrape member = awaitUp(exporter).where("db_cluster", "default", "member", server.member());

                assertThat(member.all("holders"))
                        .filteredOn(series -> series.value() == 1)
                        .singleElement()
                        .matches(series -> series.label("lock").contains("rails"));
                assertThat(member.one("member_info", "engine", server.engine().id())
                                .label("version"))
                        .startsWith(server.version());
            }
        }
    }
}
