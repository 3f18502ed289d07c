package advisorylock.source.mysql;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import advisorylock.lock.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Verdicts of "refused" are checked against what GET_LOCK returned. */
class GetLockRefusalsIT {
    private static final Pattern ATTEMPT = Pattern.compile("attempt_(\\d+)");

    private record Call(String name, boolean granted) {}

    private final Map<Integer, Call> callsByAttempt = new ConcurrentHashMap<>();
    private final AtomicInteger attempts = new AtomicInteger();

    @OnServers({MYSQL, MARIADB})
    void noneOfFiveThousandVerdictsIsWrong(Launcher launcher) {
        try (Server server = launcher.shared();
                DirectReader documented = new DirectReader(server);
                DirectReader withText = new DirectReader(server, DirectReader.fullyGranted(server))) {
            documented.findRefusals = true;
            withText.findRefusals = true;
            for (int seed = 0; seed < 60; seed++) {
                Session worker = server.session("worker");
                Random random = new Random(seed);
                worker.repeat(() -> work(worker, random));
            }
            Set<Integer> judged = new HashSet<>();
            List<Refusal> verdicts = new ArrayList<>();
            Wait.patiently().pollInterval(Duration.ofMillis(1)).until(() -> {
                for (Refusal refusal : documented.sample().refusals()) {
                    assertThat(refusal.key()).isNull();
                    verdicts.add(refusal);
                    judged.add(attemptOf(refusal));
                }
                for (Refusal refusal : withText.sample().refusals()) {
                    assertThat(refusal.key()).isNotNull();
                    verdicts.add(refusal);
                    judged.add(attemptOf(refusal));
                }
                return judged.size() >= 5_000;
            });

            Wait.patiently().until(() -> callsByAttempt.keySet().containsAll(judged));
            for (Refusal verdict : verdicts) {
                Call call = callsByAttempt.get(attemptOf(verdict));
                assertThat(call.granted).as("%s", verdict).isFalse();
                if (verdict.key() != null) {
                    assertThat(verdict.key().name()).isEqualTo(shown(server, call.name));
                }
            }
            assertThat(callsByAttempt.values()).filteredOn(Call::granted).hasSizeGreaterThan(500);
        }
    }

    /** Tries a key. After a success it may try it again or try a second key, and then it releases all. */
    private void work(Session worker, Random random) {
        String name = "Job:" + random.nextInt(10);
        if (random.nextInt(10) == 0) {
            worker.query("SELECT GET_LOCK('" + name + "', 0) AND RELEASE_LOCK('" + name + "')");
            pause(random);
        } else if (tryLock(worker, name, random)) {
            if (random.nextBoolean()) {
                tryLock(worker, random.nextBoolean() ? name : "Job:" + random.nextInt(10), random);
            }
            worker.execute("DO RELEASE_ALL_LOCKS()");
        }
    }

    /** The alias shows in the statement's digest, and so ties a verdict to its call. */
    private boolean tryLock(Session worker, String name, Random random) {
        int attempt = attempts.incrementAndGet();
        boolean granted = "1".equals(worker.query("select get_lock('" + name + "', 0) as attempt_" + attempt));
        callsByAttempt.put(attempt, new Call(name, granted));
        pause(random);
        return granted;
    }

    private static void pause(Random random) {
        if (random.nextInt(4) > 0) {
            LockSupport.parkNanos(random.nextInt(100_000_000));
        }
    }

    private static int attemptOf(Refusal refusal) {
        Matcher attempt =
                ATTEMPT.matcher(refusal.session().activity().statement().unmasked());
        assertThat(attempt.find()).as("%s is a bare call", refusal).isTrue();
        return Integer.parseInt(attempt.group(1));
    }

    private static String shown(Server server, String name) {
        return server.engine() == MYSQL ? name.toLowerCase(Locale.ROOT) : name;
    }

    @OnServers({MYSQL, MARIADB})
    void aPollerIsDescribedButAFailedCallOrAnUnrecordedSessionIsNone(Launcher launcher) {
        try (Server server = launcher.shared();
                DirectReader reader = new DirectReader(server, DirectReader.fullyGranted(server))) {
            Session holder = server.session("billing").lock("Deploy");
            Session invalid = server.session("invalid");
            assertThatThrownBy(() -> invalid.tryLock("x".repeat(200)));
            Session unrecorded = server.session("unrecorded").lock("other");
            server.execute("UPDATE performance_schema.threads SET instrumented = 'NO' WHERE processlist_id = "
                    + unrecorded.id());
            unrecorded.unlock("other");
            holder.tryLock("Deploy");
            Session poller = server.session("flyway");
            poller.tryLock("Deploy");
            assertThat(reader.sample().refusals()).as("not asked for").isEmpty();

            reader.findRefusals = true;
            List<Refusal> refusals =
                    Wait.patiently().until(() -> reader.sample().refusals(), all -> !all.isEmpty());

            assertThat(refusals).singleElement().satisfies(refusal -> {
                assertThat(refusal.session().id()).isEqualTo(poller.id());
                assertThat(refusal.session().identity().application()).isEqualTo("flyway");
                assertThat(refusal.session().activity().statement().unmasked()).doesNotContain("Deploy");
                assertThat(refusal.key().name()).isEqualTo(shown(server, "Deploy"));
            });
        }
    }
}
