package advisorylock.track;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.inTransaction;
import static advisorylock.lock.FakeMember.refused;
import static advisorylock.lock.FakeMember.seconds;
import static advisorylock.lock.FakeMember.session;
import static advisorylock.lock.FakeMember.waiting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Evidence;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.PackedKeys;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OverdueTest {
    private final FakeMember member = new FakeMember("locks = [{ name = job, key = 7, max-hold = 1m }]");

    private long overdue() {
        return member.totals("job").overdueHolds();
    }

    @Test
    void aLoopOfTransactionLocksIsQuietUnderARuleUnlessThatStatesTheScope() {
        LongStream.range(0, 100).forEach(i -> member.sample(i * 10, inTransaction(1, i, 7)));
        assertThat(member.events).isEmpty();
        member.reload("locks = [{ name = job, key = 7, max-hold = 1m, scope = session }]");
        assertThat(overdue()).isOne();
    }

    @Test
    void aLeakThatIsAlwaysInATransactionIsOverdueOnceItWasWantedThreeTimes() {
        LongStream.range(0, 10).forEach(i -> member.sample(i * 10, inTransaction(1, i, 7)));
        for (int i = 10; i < 13; i++) {
            assertThat(overdue()).isZero();
            member.refusals = List.of(refused(2, i, Key.number(7)));
            member.sample(i * 10L, inTransaction(1, i, 7));
        }
        assertThat(overdue()).isOne();
        assertThat(member.groups().get(0).diagnosis()).isEqualTo(Diagnosis.REUSED);
    }

    @Test
    void aWaiterThatStaysQueuedAcrossTwoTransactionsProvesTheSessionsScope() {
        member.waits = List.of(waiting(2, 7, Mode.EXCLUSIVE, 1));
        member.sample(0, inTransaction(1, 0, 7)).sample(10, inTransaction(1, 1, 7));
        member.waits = List.of();
        LongStream.range(2, 8).forEach(i -> member.sample(i * 10, inTransaction(1, i, 7)));
        assertThat(overdue()).isOne();
    }

    @Test
    void aHolderThatAlsoSharesTheKeyCanPassTheQueueSoItsWaiterProvesNothing() {
        SessionLocks shared = FakeMember.claim(idle(1), Mode.SHARED, new Evidence(0, Evidence.UNBOUNDED, Set.of()), 7);
        member.waits = List.of(waiting(2, 7, Mode.SHARED, 1));
        member.sample(0, inTransaction(1, 0, 7), shared).sample(10, inTransaction(1, 1, 7), shared);
        assertThat(member.groups()).noneMatch(group -> group.history().sessionScoped());
    }

    @Test
    void statingTheTransactionScopeRaisesNoAlarmForALoopAndHidesNoLeak() {
        LongStream.range(0, 100).forEach(i -> member.sample(i * 10, inTransaction(1, i, 7)));
        assertThat(member.reload("locks = [{ name = job, key = 7, max-hold = 1m, scope = transaction }]").events)
                .isEmpty();
        LongStream.range(100, 110)
                .forEach(i -> member.sample(i * 10, i % 3 == 0 ? inTransaction(1, i, 7) : held(idle(1), 0, 7)));
        assertThat(overdue()).isOne();
    }

    @Test
    void aProofCountsAfterAGapAndTheVerdictOutlastsTheProof() {
        member.sample(0, inTransaction(1, 1, 7));
        Evidence proof = new Evidence(seconds(7000), Evidence.UNBOUNDED, Set.of());
        member.sample(
                8000, FakeMember.claim(session(1, State.IDLE_IN_TRANSACTION, "3/2", 5), Mode.EXCLUSIVE, proof, 7));
        assertThat(overdue()).isOne();
        assertThat(member.sample(8010, inTransaction(1, 2, 7)).eventTypes()).containsExactly("overdue");
    }

    @Test
    void afterAGapTheAgeGoesOnButSixMoreSamplesMustConfirmIt() {
        member.sample(0, held(idle(1), 1, 7)).fail();
        for (int i = 0; i < 6; i++) {
            member.sample(9000 + i * 10, held(idle(1), 1, 7));
            assertThat(overdue()).isZero();
        }
        assertThat(member.sample(9060, held(idle(1), 1, 7)).totals("job").ages().observed())
                .isEqualTo(seconds(9061));
        assertThat(overdue()).isOne();
    }

    @Test
    void aHoldThatWasOverdueStaysSoThroughAGap() {
        member.sample(0, held(idle(1), 100, 7)).fail().sample(9000, held(idle(1), 0, 7));
        assertThat(member.eventTypes()).containsExactly("overdue");
        assertThat(overdue()).isOne();
    }

    @Test
    void aWaitWithoutAKnownStartIsOverdueOnlyOnceItHasBeenWatchedPastItsLimit() {
        for (int second = 0; second <= 310; second += 10) {
            member.waits = List.of(new Wait(
                    idle(2), new Wait.ForKey(Key.number(8), Mode.EXCLUSIVE), "a", seconds(9000 + second), false));
            assertThat(member.sample(second, held(idle(1), 0, 8)).unnamed().overdueContenders())
                    .isEqualTo(second > 300 ? 1 : 0);
        }
    }

    @Test
    void aReusedConnectionStaysSoExceptWhileItIsBlocked() {
        List<Diagnosis> seen = new ArrayList<>();
        List<Session> sightings = List.of(
                idle(1),
                session(1, State.ACTIVE, "", 2),
                session(1, State.IDLE, "", 3),
                session(1, State.WAITING, "", 3),
                session(1, State.IDLE, "", 3));
        for (Session holder : sightings) {
            seen.add(member.sample(seen.size() * 10L, held(holder, 0, 7))
                    .groups()
                    .get(0)
                    .diagnosis());
        }
        assertThat(seen)
                .containsExactly(
                        Diagnosis.IDLE, Diagnosis.WORKING, Diagnosis.REUSED, Diagnosis.BLOCKED, Diagnosis.REUSED);
    }

    @Test
    void anEndSaysWhetherTheSessionLetGoOrWentAway() {
        member.sample(0, held(idle(1), 9000, 7), held(idle(2), 9000, 8), held(idle(3), 9000, 9), held(idle(4), 5, 10));
        member.stillConnected = Map.of(1L, true, 2L, false);
        assertThat(member.sample(10).history())
                .extracting(ended -> ended.hold().session().id(), EndedHold::endedBy)
                .containsExactlyInAnyOrder(
                        tuple(1L, Event.EndedBy.RELEASED),
                        tuple(2L, Event.EndedBy.SESSION_ENDED),
                        tuple(3L, Event.EndedBy.UNKNOWN));
    }

    @Test
    void aSlowLeakStaysInFewPackedGroupsWithItsOldestAgeExact() {
        for (int i = 1; i <= 3000; i++) {
            member.sample(
                    i * 10L, held(idle(1), 0, LongStream.range(100, 100 + i).toArray()));
        }
        assertThat(member.groups()).hasSizeLessThan(250).allSatisfy(group -> {
            assertThat(group.acquisitions()).isInstanceOf(PackedKeys.class);
            for (Acquisition taken : group.acquisitions()) {
                long truth = seconds(30_000 - (taken.key().number() - 99) * 10);
                assertThat(group.ages().observed()).isBetween(truth - truth / 16, truth);
                assertThat(group.ages().upper()).isGreaterThanOrEqualTo(truth);
            }
        });
        assertThat(member.unnamed().holders()).isEqualTo(3000);
        assertThat(member.unnamed().ages().observed()).isEqualTo(seconds(29_990));
    }
}
