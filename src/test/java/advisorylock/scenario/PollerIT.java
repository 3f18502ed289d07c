package advisorylock.scenario;

import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.locks;
import static advisorylock.scenario.Watch.nextSeconds;
import static advisorylock.scenario.Watch.throughout;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Sessions that try for a lock again and again, and never queue. */
class PollerIT {
    private static final String RULES = "locks = [{ name = migration, key = \"42\", max-hold = 1s }]";

    @Scenario
    void pollerShowsInMetricsApiAndCommandWhetherItsKeyIsInferredOrRead(Launcher launcher) {
        boolean postgres = launcher.engine().isPostgres();
        try (Server server = postgres ? launcher.shared() : launcher.start();
                Exporter exporter = watch(server, RULES)) {
            server.session("web").lock("42").keepBusy();
            Session unseenKey = server.session("deploy");
            unseenKey.repeat(() -> pauseAfter(() -> tryWithHiddenKey(server, unseenKey, 42)));

            assertShownAsPoller(exporter, unseenKey, true);

            unseenKey.close();
            awaitValue(exporter, 0, "pollers", "lock", "migration");
            if (!postgres) {
                server.execute("GRANT SELECT (SQL_TEXT) ON performance_schema.events_statements_current TO "
                        + Account.MONITOR.user());
                exporter.restart();
            }
            // With a second key held, only the statement can say which one is wanted.
            server.session("cron").lock("43");
            Session literalKey = server.session("deploy");
            literalKey.repeat(() -> pauseAfter(() -> literalKey.tryLock("42")));

            assertShownAsPoller(exporter, literalKey, false);
            assertThat(exporter.scrape().value("pollers", "lock", "unnamed")).isZero();
        }
    }

    @Scenario
    void jobWorkersAreNotBlamedOnALeaderBesideThem(Launcher launcher) {
        String rules = "locks = [{ name = undeclared_leader, key = \"42\", max-hold = 1s }]";
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, rules)) {
            server.session("scheduler").lock("42");
            AtomicInteger refusals = new AtomicInteger();
            for (int i = 0; i < 6; i++) {
                Session worker = server.session("worker");
                int job = 100 + i % 3;
                worker.repeat(() -> {
                    boolean mine = tryWithHiddenKey(server, worker, job);
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(mine ? 150 : 50));
                    if (mine) {
                        pauseAfter(() -> worker.unlock(Integer.toString(job)));
                    } else {
                        refusals.incrementAndGet();
                    }
                });
            }
            awaitValue(exporter, 1, "overdue_holds", "lock", "undeclared_leader");

            throughout(
                    exporter,
                    nextSeconds(4).and(scrape -> refusals.get() > 100),
                    scrape -> assertZero(scrape.where("lock", "undeclared_leader"), "pollers", "overdue_waiters"));
        }
    }

    /** A sample that falls within a try cannot prove its refusal, so each view is awaited. */
    private static void assertShownAsPoller(Exporter exporter, Session poller, boolean inferred) {
        exporter.await(scrape -> {
            assertThat(scrape.value("pollers", "lock", "migration")).isOne();
            assertThat(scrape.value("overdue_waiters", "lock", "migration")).isOne();
            assertThat(scrape.value("waiters", "lock", "migration")).isZero();
        });
        JsonNode shown = Wait.patiently()
                .until(() -> locks(exporter, "lock=migration").get(0).get("pollers"), pollers -> !pollers.isEmpty())
                .get(0);
        assertThat(shown.get("session").asLong()).isEqualTo(poller.id());
        assertThat(shown.get("inferred").booleanValue()).isEqualTo(inferred);
        assertThat(shown.get("overdue").booleanValue()).isTrue();
        assertThat(shown.get("statement").asText()).containsIgnoringCase("lock").doesNotContain("42");
        Wait.patiently()
                .untilAsserted(() -> assertThat(
                                Commands.run(exporter, "locks").orFail().stdout())
                        .containsPattern("\n  poller +" + (inferred ? "\\(inferred\\) +" : "") + "\\d.* OVERDUE +"
                                + poller.id() + " +deploy "));
    }

    /** PostgreSQL hides a bound key. MySQL hides every key from an account without SQL_TEXT. */
    private static boolean tryWithHiddenKey(Server server, Session session, long key) {
        if (!server.engine().isPostgres()) {
            return session.tryLock(Long.toString(key));
        }
        return Unchecked.get(() -> {
            try (PreparedStatement call = session.connection().prepareStatement("SELECT pg_try_advisory_lock(?)")) {
                call.setLong(1, key);
                ResultSet row = call.executeQuery();
                return row.next() && row.getBoolean(1);
            }
        });
    }

    private static void pauseAfter(Runnable step) {
        step.run();
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }
}
