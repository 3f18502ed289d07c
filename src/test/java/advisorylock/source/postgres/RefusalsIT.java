package advisorylock.source.postgres;

import static advisorylock.harness.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import advisorylock.harness.Account;
import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Refusal;
import advisorylock.lock.Sample;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** A session is called refused only if it was. */
class RefusalsIT {
    private static final int VERDICTS = 5_000;

    @OnServers(POSTGRESQL)
    void refusalHasItsKeyWhereTheStatementShowsIt(Launcher launcher) throws Exception {
        try (Server server = launcher.shared()) {
            Session holder = server.session("holder").lock("42").lock("it's é");
            holder.execute("SELECT pg_advisory_lock(7, hashtext('b')), pg_advisory_lock(hashtextextended('b', 0))");
            server.session("flyway").execute("BEGIN", "SELECT pg_try_advisory_xact_lock(42)");
            server.session("hashed").tryLock("it's é");
            server.session("pair").execute("SELECT PG_TRY_ADVISORY_LOCK_SHARED(7, hashtext('b'))");
            server.session("extended").execute("SELECT pg_try_advisory_lock(hashtextextended('b', 0))");
            server.session("holds_another").lock("1").tryLock("42");
            tryBound(server.session("bound"), 42);

            tryBound(server.session("may_have_won").lock("2"), 42);
            server.session("won").tryLock("3");
            server.session("ended").execute("SELECT pg_try_advisory_xact_lock(4)");
            server.session("null").execute("SELECT pg_try_advisory_lock(NULL)");
            server.session("long")
                    .execute("SELECT pg_try_advisory_lock(5)" + " ".repeat(400) + "AND pg_advisory_unlock(5)");
            assertThat(catchThrowable(
                            () -> server.session("failed").execute("BEGIN", "SELECT pg_try_advisory_lock(1 / 0)")))
                    .isNotNull();

            Sampler sampler = new Sampler(server);
            List<Refusal> refusals = sampler.sample().refusals();

            Key hashed = Key.number(Long.parseLong(server.query("SELECT hashtext('it''s é')")));
            Key extended = Key.number(Long.parseLong(server.query("SELECT hashtextextended('b', 0)")));
            assertThat(refusals)
                    .extracting(
                            refusal -> refusal.session().identity().application(),
                            Refusal::key,
                            Refusal::mode,
                            refusal -> refusal.tryingForNanos() > 0)
                    .containsExactlyInAnyOrder(
                            tuple("flyway", Key.number(42), Mode.EXCLUSIVE, true),
                            tuple("hashed", hashed, Mode.EXCLUSIVE, false),
                            tuple("pair", Key.pair(7, -68821088), Mode.SHARED, false),
                            tuple("extended", extended, Mode.EXCLUSIVE, false),
                            tuple("holds_another", Key.number(42), Mode.EXCLUSIVE, false),
                            tuple("bound", null, Mode.EXCLUSIVE, false));
            assertThat(sampler.sample().refusals()).as("looked up by pid").hasSameSizeAs(refusals);
            IntStream.range(0, 30).forEach(i -> server.session("crowd").tryLock("42"));
            assertThat(sampler.sample().refusals()).as("too many for that").hasSize(refusals.size() + 30);
            sampler.findRefusals = false;
            assertThat(sampler.sample().refusals()).isEmpty();
        }
    }

    @OnServers(POSTGRESQL)
    void pollerInAnotherDatabaseIsSeenOnceItsHolderHasBeenSeenTwice(Launcher launcher) {
        try (Server server = launcher.start()) {
            server.session("holder").lock("1");
            server.createDatabase("other");
            Sampler sampler = new Sampler(server);
            sampler.sample();
            server.session(Account.APP, "other", "holder").lock("2");
            server.session(Account.APP, "other", "poller").tryLock("2");
            sampler.sample();

            assertThat(sampler.sample().refusals()).extracting(Refusal::key).containsExactly(Key.number(2));
        }
    }

    @OnServers(POSTGRESQL)
    void statementThatTheServerCutOffProvesNothing(Launcher launcher) {
        try (Server server = launcher.start("track_activity_query_size=100")) {
            server.session("holder").lock("1");
            server.session("short").tryLock("1");
            server.session("long")
                    .execute("SELECT pg_try_advisory_lock(5)" + " ".repeat(100) + "AND pg_advisory_unlock(5)");

            assertThat(new Sampler(server).sample().refusals())
                    .extracting(refusal -> refusal.session().identity().application())
                    .containsExactly("short");
        }
    }

    /** Each call has a number in its alias, which ties a verdict to what that very call returned. */
    @OnServers(POSTGRESQL)
    void noVerdictIsWrongWhileSessionsContendForKeys(Launcher launcher) {
        Map<String, Boolean> gotLockByCall = new ConcurrentHashMap<>();
        AtomicInteger calls = new AtomicInteger();
        Set<String> calledRefused = new HashSet<>();
        try (Server server = launcher.shared()) {
            for (int seed = 0; seed < 12; seed++) {
                Random random = new Random(seed);
                Session session = server.session("contender");
                if (seed % 4 == 0) {
                    session.lock("" + (100 + seed));
                }
                session.repeat(() -> contend(session, random, "call" + calls.incrementAndGet(), gotLockByCall));
            }
            Sampler sampler = new Sampler(server);
            Wait.patiently().pollInterval(Duration.ofMillis(1)).until(() -> {
                Sample sample = sampler.sample();
                for (Refusal refusal : sample.refusals()) {
                    String sql = refusal.session().activity().statement().unmasked();
                    calledRefused.add(sql.substring(sql.lastIndexOf(' ') + 1));
                }
                return calledRefused.size() >= VERDICTS;
            });
            Wait.patiently().until(() -> gotLockByCall.keySet().containsAll(calledRefused));
        }

        assertThat(calledRefused).noneMatch(gotLockByCall::get);
        assertThat(gotLockByCall.values()).filteredOn(got -> got).hasSizeGreaterThan(200);
    }

    private static void contend(Session session, Random random, String call, Map<String, Boolean> gotLockByCall) {
        boolean inTransaction = random.nextInt(3) == 0;
        boolean transactional = random.nextInt(inTransaction ? 2 : 6) == 0;
        String mode = random.nextInt(8) == 0 ? "_shared" : "";
        String key = List.of("1", "0 + 1", "0, 1").get(random.nextInt(3));
        if (inTransaction) {
            session.execute("BEGIN");
        }
        boolean got = session.query("SELECT pg_try_advisory_%slock%s(%s) AS %s"
                        .formatted(transactional ? "xact_" : "", mode, key, call))
                .equals("t");
        gotLockByCall.put(call, got);
        LockSupport.parkNanos(random.nextInt(6_000_000));
        if (got && !transactional) {
            session.execute("SELECT pg_advisory_unlock%s(%s)".formatted(mode, key));
        }
        if (inTransaction) {
            session.execute("COMMIT");
        }
    }

    private static void tryBound(Session session, long key) throws Exception {
        try (var statement = session.connection().prepareStatement("SELECT pg_try_advisory_lock(?)")) {
            statement.setLong(1, key);
            statement.execute();
        }
    }
}
