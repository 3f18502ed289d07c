package advisorylock.track;

import static advisorylock.lock.FakeMember.claim;
import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.seconds;
import static advisorylock.lock.FakeMember.session;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Activity;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Evidence;
import advisorylock.lock.Evidence.Fact;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Problem;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.Wait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AgeTest {
    private static final Evidence NO_PROOF = new Evidence(0, Evidence.UNBOUNDED, Set.of());

    private final FakeMember member = new FakeMember("sampling.interval = 1000s");

    private static Ages ages(long lower, long observed, long upper) {
        return new Ages(seconds(lower), seconds(observed), upper < 0 ? Evidence.UNBOUNDED : seconds(upper));
    }

    @Test
    void idleHolderHasItsFullAgeInTheFirstSample() {
        assertThat(member.sample(0, held(idle(1), 500, 7)).unnamed().ages()).isEqualTo(ages(500, 500, -1));
    }

    @Test
    void laterStatementsWeakenTheProofButNotTheObservedAge() {
        member.sample(0).sample(10, held(idle(1), 4, 7)).sample(20, held(session(1, State.IDLE, "", 2), 1, 7));
        assertThat(member.unnamed().ages()).isEqualTo(ages(1, 14, 20));
    }

    @Test
    void aProofStandsWhereRetakesWouldShow() {
        member.sample(
                0,
                claim(idle(1), Mode.EXCLUSIVE, new Evidence(seconds(50), seconds(51), Set.of(Fact.RETAKES_SHOW)), 7));
        member.sample(
                10,
                claim(idle(1), Mode.EXCLUSIVE, new Evidence(seconds(1), seconds(900), Set.of(Fact.RETAKES_SHOW)), 7));
        assertThat(member.unnamed().ages()).isEqualTo(ages(60, 60, 61));
    }

    @Test
    void aRevealedRetakeIsANewHold() {
        Key key = Key.named(Key.Form.FOLDED_NAME, "job");
        member.sample(
                0,
                new SessionLocks(
                        idle(1), Mode.EXCLUSIVE, List.of(new Acquisition(key, 3, 0)), 0, acquisition -> NO_PROOF));
        member.sample(
                10,
                new SessionLocks(
                        idle(1), Mode.EXCLUSIVE, List.of(new Acquisition(key, 5, 0)), 0, acquisition -> NO_PROOF));
        assertThat(member.unnamed().ages()).isEqualTo(ages(0, 0, 10));
    }

    @Test
    void failedAndTruncatedSamplesEndNoHold() {
        member.sample(0).sample(10, held(idle(1), 0, 7, 8)).fail();
        assertThat(member.report().locks()).isEmpty();
        member.problems = List.of(Problem.truncated(1));
        assertThat(member.sample(30, FakeMember.truncated(held(idle(1), 0, 9), 2))
                        .unnamed()
                        .holders())
                .isEqualTo(3);
        member.sample(40, FakeMember.truncated(held(idle(1), 0, 8), 2));
        member.problems = List.of();
        assertThat(member.sample(50, held(idle(1), 0, 7)).unnamed().ages()).isEqualTo(ages(0, 40, 50));
    }

    @Test
    void churnBehindTruncatedSamplesIsNotRememberedForEver() {
        member.problems = List.of(Problem.truncated(1));
        LongStream.range(0, 100)
                .forEach(i -> member.sample(
                        i,
                        FakeMember.truncated(
                                held(
                                        idle(1),
                                        0,
                                        LongStream.range(i * 100, i * 100 + 100).toArray()),
                                5)));
        assertThat(member.state()
                        .locks()
                        .allGroups()
                        .mapToInt(group -> group.acquisitions().size())
                        .sum())
                .isEqualTo(1100);
    }

    @Test
    void aReusedPidInheritsNothing() {
        Session successor = new Session(1, 1, 2, null, idle(1).identity(), idle(1).activity());
        assertThat(member.sample(0, held(idle(1), 500, 7))
                        .sample(10, held(successor, 0, 7))
                        .unnamed()
                        .ages())
                .isEqualTo(ages(0, 0, 10));
    }

    @Test
    void aGrantOfPrivilegesRevealsTheFullAge() {
        Session hidden = new Session(1, 1, 0, null, idle(1).identity(), Activity.UNKNOWN);
        member.sample(0, claim(hidden, Mode.EXCLUSIVE, new Evidence(Evidence.HIDDEN, Evidence.UNBOUNDED, Set.of()), 7));
        assertThat(member.sample(10, held(idle(1), 500, 7)).unnamed().ages()).isEqualTo(ages(500, 500, -1));
    }

    @Test
    void aStepOfTheServersClockAgesNothing() {
        member.sample(0, held(idle(1), 5, 7)).sample(10, held(idle(1), 3615, 7), held(idle(2), 3602, 8));
        assertThat(member.unnamed().ages()).isEqualTo(ages(15, 15, -1));
    }

    @Test
    void unnamedTransactionLocksAreJudgedPerTransaction() {
        LongStream.range(0, 10)
                .forEach(i -> member.sample(
                        i * 1000, claim(session(1, State.ACTIVE, "3/" + i, i + 1), Mode.EXCLUSIVE, NO_PROOF, 7)));
        assertThat(member.unnamed().overdueHolds()).isZero();
        assertThat(member.sample(10_000, held(idle(1), 0, 7)).unnamed().overdueHolds())
                .isOne();
    }

    @Test
    void oneLongTransactionBecomesOverdueAndIsRecordedOnce() {
        LongStream.range(0, 6)
                .forEach(i -> member.sample(
                        i * 1000, claim(session(1, State.ACTIVE, "3/1", i + 1), Mode.EXCLUSIVE, NO_PROOF, 7)));
        member.sample(6000, claim(session(1, State.ACTIVE, "3/2", 9), Mode.EXCLUSIVE, NO_PROOF, 7));
        assertThat(member.sample(6010).eventTypes()).containsExactly("overdue", "ended");
    }

    @Test
    void transactionScopeMakesEachTransactionANewHold() {
        member.reload("locks = [{ name = tick, key = 7, scope = transaction }]");
        member.sample(0, claim(session(1, State.ACTIVE, "3/1", 1), Mode.EXCLUSIVE, NO_PROOF, 7, 8));
        member.sample(10, claim(session(1, State.ACTIVE, "3/2", 2), Mode.EXCLUSIVE, NO_PROOF, 7, 8));
        assertThat(member.totals("tick").ages()).isEqualTo(ages(0, 0, 10));
        assertThat(member.unnamed().ages().observed()).isEqualTo(seconds(10));
    }

    @Test
    void aReloadRenamesHoldsAndKeepsTheirAges() {
        member.sample(0, held(idle(1), 90, 7, 8)).reload("locks = [{ name = billing, key = 7, max-hold = 1m }]");
        assertThat(member.totals("billing").ages().observed()).isEqualTo(seconds(90));
        assertThat(member.unnamed().holders()).isOne();
        assertThat(member.reload("locks = [{ name = other, key = 7, max-hold = 1m }]")
                        .eventTypes())
                .containsExactly("overdue");
    }

    @Test
    void aWaitWhoseStatementWorkedFirstIsNoOlderThanTheLastSampleWithoutIt() {
        member.sample(0, held(idle(1), 0, 7));
        for (long second : new long[] {10, 20}) {
            member.waits = List.of(new Wait(
                    idle(2), new Wait.ForKey(Key.number(7), Mode.EXCLUSIVE), "a", seconds(second + 900), false));
            assertThat(member.sample(second, held(idle(1), 0, 7)).unnamed().waitAgeNanos())
                    .isEqualTo(seconds(second));
        }
    }

    @Test
    void theTruthStaysWithinTheBoundsUnderAnyWorkload() {
        Random random = new Random(3);
        Map<Long, Map<Long, Long>> takenAt = new TreeMap<>();
        Map<Long, Long> lastStatement = new HashMap<>();
        int observations = 0;
        for (long now = 0; now < 20_000; now++) {
            long pid = 1 + random.nextLong(6);
            long key = pid * 10 + random.nextLong(4);
            Map<Long, Long> keys = takenAt.computeIfAbsent(pid, absent -> new TreeMap<>());
            switch (random.nextInt(8)) {
                case 0 -> keys.remove(key);
                case 1 -> keys.put(key, now);
                case 2, 3 -> keys.putIfAbsent(key, now);
                default -> {}
            }
            lastStatement.put(pid, now);
            if (now % 5 != 0) {
                continue;
            }
            if (random.nextInt(10) == 0) {
                member.fail();
                continue;
            }
            boolean truncated = random.nextInt(10) == 0;
            member.problems = truncated ? List.of(Problem.truncated(1)) : List.of();
            List<SessionLocks> claims = new ArrayList<>();
            for (Map.Entry<Long, Map<Long, Long>> holder : takenAt.entrySet()) {
                long[] shown = holder.getValue().keySet().stream()
                        .filter(k -> !truncated
                                || k.equals(Collections.min(holder.getValue().keySet()))
                                || random.nextBoolean())
                        .mapToLong(k -> k)
                        .toArray();
                if (shown.length > 0) {
                    claims.add(FakeMember.truncated(
                            held(idle(holder.getKey()), now - lastStatement.get(holder.getKey()), shown),
                            holder.getValue().size() - shown.length));
                }
            }
            member.sample(now, claims.toArray(SessionLocks[]::new));
            assertThat(member.unnamed().holders())
                    .isEqualTo(claims.stream().mapToLong(SessionLocks::count).sum());
            for (HoldGroup group : member.groups()) {
                for (Acquisition acquisition : group.acquisitions()) {
                    long truth = seconds(now
                            - takenAt.get(group.session().id())
                                    .get(acquisition.key().number()));
                    assertThat(List.of(truth, group.ages().observed()))
                            .allSatisfy(age -> assertThat(age)
                                    .isBetween(
                                            group.ages().lower(), group.ages().upper()));
                    observations++;
                }
            }
        }
        assertThat(observations).isGreaterThan(10_000);
    }
}
