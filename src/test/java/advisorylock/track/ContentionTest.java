package advisorylock.track;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.refused;
import static advisorylock.lock.FakeMember.seconds;
import static advisorylock.lock.FakeMember.waiting;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Activity;
import advisorylock.lock.Evidence;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Refusal;
import advisorylock.lock.SessionLocks;
import advisorylock.metrics.ExporterStatus;
import advisorylock.metrics.MetricsCollector;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ContentionTest {
    private static final Key KEY = Key.number(7);

    private final FakeMember member =
            new FakeMember("unnamed.max-hold = 15m, locks = [{ name = boss, key = 1, kind = leader }]");

    private void poll(long second, Key key, SessionLocks... held) {
        member.refusals = List.of(refused(9, second + 1, key));
        member.sample(second, held);
    }

    @Test
    void aPollerCountsBehindALastingJobAndIsOverdueOnlyWhenThatIs() {
        poll(0, KEY, held(idle(1), 0, 7, 8));
        assertThat(member.unnamed().pollers()).isZero();
        for (int second = 10; second <= 1000; second += 10) {
            poll(second, KEY, held(idle(1), 0, 7, 8));
            assertThat(member.unnamed().pollers()).isOne();
            assertThat(member.unnamed().waiters()).isZero();
            assertThat(member.unnamed().overdueContenders()).isEqualTo(second > 900 ? 1 : 0);
            assertThat(member.verdicts().contains("blocking 7")).isEqualTo(second >= 970);
        }
        assertThat(member.sample(1010).history())
                .anySatisfy(ended -> assertThat(ended.hold().contention().peaks())
                        .isEqualTo(new Contention.Peaks(0, 1, seconds(1000))));
    }

    @Test
    void candidatesBehindALeaderAreNoPollers() {
        poll(0, Key.number(1), held(idle(1), 9000, 1));
        poll(10, Key.number(1), held(idle(1), 9010, 1));
        assertThat(member.totals("boss").pollers()).isZero();
    }

    @Test
    void aBoundKeyIsInferredFromTheThirdTryWhileOneKeyIsHeld() {
        for (int attempt = 1; attempt <= 4; attempt++) {
            poll(attempt * 10L, null, held(idle(1), 9000, 7));
            assertThat(member.groups().get(0).contention().pollers())
                    .extracting(Contender::role)
                    .isEqualTo(attempt < 3 ? List.of() : List.of(Contender.Role.INFERRED_POLLER));
        }
    }

    @Test
    void aSlowPollerWithABoundKeyIsInferredToo() {
        for (int second = 0; second < 300; second += 10) {
            member.refusals = List.of(new Refusal(
                    FakeMember.session(9, Activity.State.IDLE, "", 1 + second / 60),
                    Key.Form.NUMBER,
                    null,
                    Mode.EXCLUSIVE,
                    seconds(second % 60),
                    0));
            member.sample(second, held(idle(1), 9000, 7));
        }
        assertThat(member.verdicts()).contains("blocking 7");
    }

    @Test
    void raisingTheLimitsEndsBlocking() {
        member.waits = List.of(waiting(2, 7, Mode.EXCLUSIVE, 2000));
        assertThat(member.sample(0, held(idle(1), 3000, 7)).verdicts()).contains("blocking 7");
        assertThat(member.reload("unnamed { max-hold = 4h, max-wait = 4h }")
                        .sample(10, held(idle(1), 3010, 7))
                        .verdicts())
                .isEmpty();
    }

    @Test
    void oneSessionsSlowLeakLeavesVerdictsForOthers() {
        IntStream.rangeClosed(1, 20)
                .forEach(i -> member.sample(
                        i * 10L, held(idle(1), 0, LongStream.range(100, 100 + i).toArray())));
        member.sample(9000, held(idle(1), 8800, LongStream.range(100, 120).toArray()), held(idle(2), 1000, 7));
        assertThat(member.verdicts()).containsExactly("forgotten 100", "forgotten 101", "forgotten 102", "forgotten 7");
    }

    @Test
    void keysOfTwoFormsThatReadAlikeShareOneVerdict() {
        Evidence proof = new Evidence(seconds(9000), Evidence.UNBOUNDED, Set.of());
        member.sample(
                0,
                Stream.of(Key.named(Key.Form.FOLDED_NAME, "a/b"), Key.service("a", "b"))
                        .map(key -> new SessionLocks(
                                idle(1), Mode.EXCLUSIVE, List.of(new Acquisition(key)), 0, taken -> proof))
                        .toArray(SessionLocks[]::new));
        assertThat(member.verdicts()).containsExactly("forgotten a/b");
        assertThat(new MetricsCollector(member::fleet, () -> new ExporterStatus("1", true, Instant.EPOCH, true))
                        .collect())
                .isNotEmpty();
    }

    @Test
    void oneTryIsNeitherInferredNorPagedFor() {
        for (int second = 0; second < 200; second++) {
            member.refusals = List.of(
                    new Refusal(idle(8), Key.Form.NUMBER, KEY, Mode.EXCLUSIVE, seconds(second), 0),
                    new Refusal(idle(9), Key.Form.NUMBER, null, Mode.EXCLUSIVE, seconds(second), 0));
            assertThat(member.sample(second, held(idle(1), 9000, 7)).unnamed().pollers())
                    .isEqualTo(second <= 20 ? 1 : 0);
        }
        assertThat(member.eventTypes()).containsExactly("overdue");
    }

    @Test
    void workersThatCompeteForOtherKeysAreNotBlamedOnAnUndeclaredLeader() {
        Random random = new Random(2);
        for (int second = 0; second < 3600; second += 10) {
            SessionLocks leader = held(idle(1), 9000, 7);
            if (random.nextInt(8) == 0) {
                poll(second, null, leader);
            } else {
                poll(second, null, leader, held(idle(2), 0, 100 + random.nextInt(3)));
            }
            assertThat(member.unnamed().pollers()).isZero();
        }
    }

    @Test
    void blockingLastsBetweenRetriesAndEndsWithTheHold() {
        for (int second = 0; second < 7200; second += 10) {
            member.waits = second % 1200 < 20 ? List.of(waiting(2 + second, 7, Mode.EXCLUSIVE, 1)) : List.of();
            member.sample(second, held(idle(1), 9000 + second, 7));
            assertThat(member.verdicts().contains("blocking 7")).isEqualTo(second >= 1200);
        }
        assertThat(member.sample(7200, held(idle(2), 0, 7)).verdicts()).isEmpty();
        assertThat(member.eventTypes()).containsExactly("overdue", "blocking", "ended");
    }

    @Test
    void aStarvedWaiterBlocksWhoeverHoldsTheKeyAndStopsSoonAfterItGoes() {
        for (int second = 0; second <= 500; second += 10) {
            member.waits = List.of(waiting(2, 7, Mode.EXCLUSIVE, second));
            member.sample(second, held(idle(100 + second), 0, 7));
            assertThat(member.verdicts()).isEqualTo(second >= 360 ? List.of("blocking 7") : List.of());
        }
        member.waits = List.of();
        assertThat(member.sample(510, held(idle(600), 0, 7)).verdicts()).isNotEmpty();
        assertThat(member.sample(630, held(idle(600), 0, 7)).verdicts()).isEmpty();
    }

    @Test
    void eachUnnamedKeyHasItsOwnVerdictUpToTenAndTheOldestKeepTheirs() {
        member.sample(0, held(idle(1), 9000, 7));
        assertThat(member.sample(10, held(idle(1), 9010, 7), held(idle(2), 0, 8))
                        .sample(20, held(idle(1), 9020, 7), held(idle(2), 10, 8))
                        .sample(1000, held(idle(1), 10_000, 7), held(idle(2), 990, 8))
                        .verdicts())
                .containsExactly("forgotten 7", "forgotten 8");
        FakeMember flooded = new FakeMember("")
                .sample(
                        0,
                        LongStream.range(10, 99)
                                .mapToObj(key -> held(idle(key), 9000 - key, key))
                                .toArray(SessionLocks[]::new));
        assertThat(flooded.verdicts()).hasSize(10).startsWith("forgotten 10");
        assertThat(flooded.reload("detail.max-keys = 0").verdicts()).containsExactly("forgotten");
    }
}
