package advisorylock.scenario;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.nextSeconds;
import static advisorylock.scenario.Watch.throughout;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.HashSet;
import java.util.Set;

/** Holds that only look forgotten, and leaks that hide. */
class VerdictIT {
    private static final String RULES = "locks = [{ name = job, key = \"42\", max-hold = %s }]";

    @Scenario(POSTGRESQL)
    void jobThatRunsOnceInEachIntervalIsNeverOverdue(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, RULES.formatted("5s"))) {
            Session job = server.session("cron");
            // The server's clock keeps the job at the sampling rate exactly, and it holds its key half of the time.
            String untilNext =
                    "SELECT pg_sleep(0.25 - mod((extract(epoch FROM clock_timestamp()) + %s)::numeric, 0.25))";
            job.repeat(() -> {
                job.execute(untilNext.formatted(0))
                        .lock("42")
                        .execute(untilNext.formatted(0.125))
                        .unlock("42");
            });
            Set<Double> holders = new HashSet<>();
            throughout(exporter, nextSeconds(8), scrape -> holders.add(scrape.value("holders", "lock", "job")));
            assertThat(holders).containsExactlyInAnyOrder(0.0, 1.0);
            assertThat(exporter.logLines("event=")).isEmpty();
        }
    }

    @Scenario(POSTGRESQL)
    void loopOfTransactionLocksIsQuietUnderARuleThatNamesIt(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, RULES.formatted("3s"))) {
            Session worker = server.session("worker");
            worker.repeat(() -> worker.execute("SELECT pg_advisory_xact_lock(42), pg_sleep(0.3)"));
            awaitAbove(exporter, 4, "held_age_seconds", "lock", "job");
            assertThat(exporter.logLines("event=")).isEmpty();
        }
    }

    @Scenario(POSTGRESQL)
    void leakOnAConnectionThatIsAlwaysInATransactionIsOverdueOnceOthersWantIt(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session leak = server.session("web").lock("42").execute("BEGIN");
            leak.repeat(() -> leak.execute("COMMIT AND CHAIN; SELECT pg_sleep(0.2)"));
            try (Exporter exporter = watch(server, RULES.formatted("3s"))) {
                Session deploy = server.session("deploy").execute("SET lock_timeout = '100ms'");
                deploy.repeat(() -> deploy.execute(
                        "DO $$ BEGIN PERFORM pg_advisory_lock(42); EXCEPTION WHEN lock_not_available THEN END $$"));
                awaitValue(exporter, 1, "verdict", "lock", "job", "verdict", "blocking");
                assertThat(exporter.scrape().value("overdue_holds", "lock", "job"))
                        .isOne();
            }
        }
    }

    @Scenario(POSTGRESQL)
    void twoShortHoldsOnEitherSideOfAnOutageAreNotOneLongOne(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "sampling.interval = 1s", RULES.formatted("6s"))) {
            Session job = server.session("cron").lock("42");
            exporter.afterSamples(1);
            exporter.signal("STOP");
            job.unlock("42");
            Truth.letPass(7);
            job.lock("42").keepBusy();
            exporter.signal("CONT");
            Scrape after = awaitAbove(exporter, 7, "held_age_seconds", "lock", "job");
            assertThat(after.value("overdue_holds", "lock", "job")).isZero();
        }
    }

    @Scenario({MYSQL, MARIADB})
    void waitThatIsFirstSeenAtTheStartIsNotOverdueForTheTimeThatItsStatementWorked(Launcher launcher) {
        try (Server server = launcher.shared()) {
            server.session("cron").lock("42");
            server.session("deploy").blockOn("SELECT SLEEP(3), GET_LOCK('42', 600)");
            try (Exporter exporter = watch(server, "unnamed.max-wait = 2s", Watch.ONE_SAMPLE)) {
                assertThat(exporter.scrape().value("waiters")).isOne();
                assertZero(exporter.scrape(), "overdue_waiters");
            }
        }
    }

    @Scenario({MYSQL, MARIADB})
    void serverThatBecomesReadOnlyLeavesNoPrimaryAndSaysWhatBecameOfItsHold(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            server.session("nightly").lock("42");
            assertThat(exporter.afterSamples(2).all("cluster_problem")).isEmpty();
            server.execute("SET GLOBAL read_only = ON");
            awaitValue(exporter, 1, "cluster_problem", "reason", "no_primary");
            assertThat(exporter.logLines("event=interrupted"))
                    .singleElement()
                    .asString()
                    .contains("no longer the primary")
                    .doesNotContain("lost");

            exporter.writeConfig(Configs.fast(server.cluster("db", "replicas-only = true")));
            exporter.signal("HUP");
            exporter.await(scrape -> assertThat(scrape.all("cluster_problem")).isEmpty());
        }
    }
}
