package advisorylock.source.postgres;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.lock.Evidence.Fact.SESSION_SCOPED;
import static advisorylock.source.postgres.Sampler.evidenceOf;
import static advisorylock.source.postgres.Sampler.locksOf;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import advisorylock.lock.Activity;
import advisorylock.lock.Mode;
import advisorylock.lock.Sample;
import advisorylock.lock.SessionLocks;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.postgresql.PGConnection;
import org.postgresql.fastpath.FastpathArg;

/** What a sample says about a holder is true. */
class HoldEvidenceIT {
    @OnServers(POSTGRESQL)
    void lockHeldJustAfterBeginBelongsToTheSession(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session leak = server.session("leak").lock("1");
            Session nested = server.session("nested")
                    .execute("BEGIN", "SELECT pg_advisory_xact_lock(2), pg_sleep(0.002)", "BEGIN");
            Session working = server.session("working").lock("3").execute("BEGIN", "SELECT 1");
            Sampler sampler = new Sampler(server);

            // A backend that is held up between parsing and running its BEGIN gives no proof.
            Wait.patiently().until(() -> {
                leak.execute("ROLLBACK", "BEGIN ISOLATION LEVEL REPEATABLE READ");
                return evidenceOf(leak, sampler.sample()).facts().contains(SESSION_SCOPED);
            });

            Sample sample = sampler.sample();
            assertThat(evidenceOf(nested, sample).facts()).doesNotContain(SESSION_SCOPED);
            assertThat(evidenceOf(working, sample).facts()).doesNotContain(SESSION_SCOPED);
            assertThat(locksOf(nested, sample).session().activity().transactionAgeNanos())
                    .isGreaterThan(2_000_000);
            working.execute("COMMIT");
            assertThat(locksOf(working, sampler.sample()).session().activity().transactionAgeNanos())
                    .isEqualTo(Activity.NO_TRANSACTION_AGE);
        }
    }

    @OnServers(POSTGRESQL)
    void lockingStatementIsGivenOnlyForAStatementThatWasSeenWaiting(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session first = server.session("first").lock("1");
            Session second = server.session("second").waitFor("1");
            Sampler sampler = new Sampler(server);
            assertThat(evidenceOf(first, sampler.sample()).lockingStatement().isEmpty())
                    .isTrue();

            first.unlock("1");
            Wait.patiently().until(() -> !second.isWaiting());
            assertThat(evidenceOf(second, sampler.sample()).lockingStatement())
                    .hasToString("SELECT ? FROM pg_advisory_lock(?)");

            second.lock("1");
            assertThat(evidenceOf(second, sampler.sample()).lockingStatement().isEmpty())
                    .isTrue();
        }
    }

    @OnServers(POSTGRESQL)
    void watchedSessionIsKnownToBeConnectedOrGone(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session released = server.session("released").lock("1");
            Session ended = server.session("ended").lock("2");
            Sampler sampler = new Sampler(server);
            sampler.watched =
                    sampler.sample().held().stream().map(SessionLocks::session).toList();

            released.unlock("1");
            ended.terminate();

            assertThat(sampler.sample().stillConnected()).isEqualTo(Map.of(released.id(), true, ended.id(), false));
        }
    }

    /** The server sends only the sessions that have changed, so these first stay quiet for longer than the margin. */
    @OnServers(POSTGRESQL)
    void sessionsThatWereQuietAreStillDescribedAsAFreshReadWould(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session gate = server.session("gate").lock("9");
            Session quiet = server.session("quiet").lock("1");
            Session renamed = server.session("before").lock("2");
            Session granted = server.session("granted").waitFor("9");
            Session late = server.session("late");
            late.inBackground(() -> late.execute("""
                    DO $$ BEGIN
                      WHILE NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 8) LOOP
                        PERFORM pg_sleep(0.05);
                      END LOOP;
                      PERFORM pg_advisory_lock(3), pg_sleep(600);
                    END $$"""));
            Sampler sampler = new Sampler(server);
            Wait.patiently()
                    .until(() -> evidenceOf(quiet, sampler.sample()).atLeastNanos() > TimeUnit.SECONDS.toNanos(4));
            sampler.sample();

            renamed.execute("SET application_name = 'after'");
            gate.lock("8").unlock("9");
            Wait.patiently()
                    .until(() -> "t"
                            .equals(server.query(
                                    "SELECT count(*) = 5 FROM pg_locks WHERE locktype = 'advisory' AND granted")));
            granted.execute("SELECT 1");

            Sample cached = sampler.sample();
            Sample fresh = new Sampler(server).sample();
            for (Session holder : List.of(gate, quiet, renamed, granted, late)) {
                assertThat(locksOf(holder, cached).session())
                        .usingRecursiveComparison()
                        .ignoringFields("activity.transactionAgeNanos")
                        .isEqualTo(locksOf(holder, fresh).session());
            }
        }
    }

    /** A fast-path call changes neither a session's statement nor its start. */
    @OnServers(POSTGRESQL)
    @SuppressWarnings("deprecation") // the driver's only way to make such a call
    void retakeByFastPathEndsTheProofOfAQuietHolder(Launcher launcher) throws SQLException {
        try (Server server = launcher.shared()) {
            Session holder = server.session("holder").lock("1");
            Sampler sampler = new Sampler(server);
            Wait.patiently()
                    .until(() -> evidenceOf(holder, sampler.sample()).atLeastNanos() > TimeUnit.SECONDS.toNanos(4));
            long before = System.nanoTime();
            for (String function : List.of("pg_advisory_unlock", "pg_advisory_lock")) {
                int oid = Integer.parseInt(server.query("SELECT '" + function + "(int8)'::regprocedure::oid"));
                holder.connection().unwrap(PGConnection.class).getFastpathAPI().fastpath(oid, new FastpathArg[] {
                    new FastpathArg(1L)
                });
            }

            assertThat(evidenceOf(holder, sampler.sample()).atLeastNanos()).isLessThan(System.nanoTime() - before);
        }
    }

    /**
     * The tracker takes a waiter that stays queued across two of an exclusive holder's transactions as proof of a session
     * lock. Here all locks are transaction locks, so that must never be seen, although one worker tries to jump the queue.
     */
    @OnServers(POSTGRESQL)
    void noWaiterStaysQueuedAcrossTwoTransactionsOfATransactionLock(Launcher launcher) {
        try (Server server = launcher.shared()) {
            AtomicInteger chances = new AtomicInteger();
            for (String call : List.of("pg_advisory", "pg_advisory", "pg_advisory", "pg_try_advisory")) {
                Session worker = server.session("worker");
                worker.repeat(() -> worker.execute(
                        "BEGIN", "SELECT " + call + "_xact_lock(1)", "SELECT pg_sleep(0.002)", "COMMIT"));
            }
            Sampler sampler = new Sampler(server);
            Map<String, String> transactionByHolderAndWait = new HashMap<>();

            Wait.patiently().pollInterval(Duration.ofMillis(1)).until(() -> {
                Sample sample = sampler.sample();
                for (SessionLocks locks : sample.held()) {
                    String transaction = locks.session().activity().transaction();
                    for (advisorylock.lock.Wait wait : sample.waits()) {
                        if (locks.mode() == Mode.EXCLUSIVE && !transaction.isEmpty()) {
                            String pair =
                                    locks.session().id() + " " + wait.session().id() + " " + wait.attempt();
                            assertThat(transactionByHolderAndWait.computeIfAbsent(pair, first -> transaction))
                                    .isEqualTo(transaction);
                            chances.incrementAndGet();
                        }
                    }
                }
                return chances.get() > 3_000;
            });
        }
    }

    /** The one exception to that proof: a session that already shares the key passes the queue for an exclusive lock. */
    @OnServers(POSTGRESQL)
    void waiterStaysQueuedAcrossTransactionsOfASessionThatAlsoSharesTheKey(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session holder = server.session("holder").execute("SELECT pg_advisory_lock_shared(1)");
            server.session("waiter").waitFor("1");
            Sampler sampler = new Sampler(server);

            holder.execute("BEGIN", "SELECT pg_advisory_xact_lock(1)");
            Sample first = sampler.sample();
            holder.execute("COMMIT", "BEGIN", "SELECT pg_advisory_xact_lock(1)");
            Sample second = sampler.sample();

            assertThat(second.waits().get(0).attempt())
                    .isEqualTo(first.waits().get(0).attempt());
            assertThat(second.held()).extracting(SessionLocks::mode).containsExactlyInAnyOrder(Mode.values());
            assertThat(second.held().get(0).session().activity().transaction())
                    .isNotEmpty()
                    .isNotEqualTo(first.held().get(0).session().activity().transaction());
        }
    }
}
