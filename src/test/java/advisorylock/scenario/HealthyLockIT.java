package advisorylock.scenario;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.assertNoLockGauges;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.awaitUp;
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

/** Locks that look alarming and are not, and a leader that is really gone. */
class HealthyLockIT {
    private static final String LEADER =
            "locks = [{ name = scheduler, key = \"666,999\", kind = leader, min-holders = 1 }]";

    @Scenario
    void leaderWithAWaitingStandbyIsNeverOverdueButIsMissedWhenGone(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(
                        Configs.fast(server.cluster("db", LEADER)) + "unnamed { max-hold = 1s, max-wait = 1s }")) {
            Session leader = server.session("scheduler-a").lock("666,999");
            Session standby = server.session("scheduler-b").waitFor("666,999");
            throughout(
                    exporter,
                    scrape -> scrape.value("wait_age_seconds", "lock", "scheduler") > 2,
                    HealthyLockIT::assertSilent);

            leader.terminate();
            Scrape handedOver = exporter.afterSamples(1);
            assertSilent(handedOver);
            assertThat(handedOver.value("holders", "lock", "scheduler")).isOne();
            assertThat(handedOver.all("hold_limit_seconds", "lock", "scheduler"))
                    .isEmpty();

            standby.terminate();
            Scrape leaderless = awaitValue(exporter, 0, "holders", "lock", "scheduler");
            assertThat(leaderless.value("min_holders", "lock", "scheduler")).isOne();
            assertThat(leaderless.value("member_primary")).isOne();
            assertThat(exporter.logLines("event=")).isEmpty();
        }
    }

    @Scenario
    void busyKeyWhoseQueueDrainsStaysSilent(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "unnamed { max-hold = 4s, max-wait = 4s }")) {
            for (int i = 0; i < 6; i++) {
                Session worker = server.session("worker");
                worker.repeat(() -> worker.lock("42").sleep(0.03).unlock("42"));
            }
            awaitAbove(exporter, 0, "waiters");

            throughout(exporter, nextSeconds(5), scrape -> {
                assertSilent(scrape);
                assertThat(scrape.problems()).isEmpty();
            });
        }
    }

    @Scenario(POSTGRESQL)
    void gaplessLoopOfTransactionLocksIsJudgedPerTransaction(Launcher launcher) {
        String rules = """
                unnamed.max-hold = 3s
                locks = [
                  { name = per_transaction, key = "2", scope = transaction }
                  { name = per_session, key = "3", scope = session }
                ]""";
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, rules)) {
            Session worker = server.session("worker");
            worker.repeat(() -> worker.execute(
                    "SELECT count(pg_advisory_xact_lock(n)), pg_sleep(0.3) FROM generate_series(1, 3) n"));

            throughout(exporter, scrape -> scrape.value("held_age_seconds", "lock", "unnamed") > 3.5, scrape -> {
                assertSilent(scrape.where("lock", "unnamed"));
                assertSilent(scrape.where("lock", "per_transaction"));
            });
            awaitValue(exporter, 1, "overdue_holds", "lock", "per_session");
        }
    }

    @Scenario
    void unreachablePrimarySaysNothingAboutItsLeaderAndAnEmptyRestartInterruptsNothing(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(Configs.fast(server.cluster("db", LEADER)))) {
            server.stop();
            Scrape down = exporter.afterSamples(3);
            assertThat(down.value("member_up")).isZero();
            assertThat(down.problems()).containsExactly("connect");
            assertNoLockGauges(down);
            assertThat(down.all("member_primary")).isEmpty();
            assertThat(exporter.logLines("reason=connect", "remedy=")).hasSize(1);
            assertThat(exporter.get("/-/ready").statusCode()).isEqualTo(200);

            server.start();
            awaitUp(exporter);
            Scrape back = exporter.afterSamples(1);
            assertSilent(back);
            assertThat(back.problems()).isEmpty();
        }
    }

    private static void assertSilent(Scrape scrape) {
        assertZero(scrape, "overdue_holds", "overdue_waiters", "interrupted_holds_total", "duplicated_keys");
    }
}
