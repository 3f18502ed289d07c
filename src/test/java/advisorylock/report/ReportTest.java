package advisorylock.report;

import static advisorylock.lock.FakeMember.claim;
import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.seconds;
import static advisorylock.lock.FakeMember.waiting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import advisorylock.lock.Evidence;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Mode;
import advisorylock.lock.Problem;
import advisorylock.lock.Wait;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReportTest {
    private final FakeMember member = new FakeMember("""
            locks = [
              { name = boss, key = 1, kind = leader }
              { name = noise, key = 2, kind = ignore }
              { name = job, key = 3, max-hold = 1m }
            ]""");

    private Report.Listing list(String lock, int limit) {
        return member.fleet().list("", lock, limit);
    }

    @Test
    void onlyAJobHasOverdueHoldsAndWaiters() {
        member.waits = List.of(
                waiting(11, 1, Mode.EXCLUSIVE, 9000),
                waiting(12, 2, Mode.EXCLUSIVE, 9000),
                waiting(13, 3, Mode.EXCLUSIVE, 1));
        member.sample(0, held(idle(1), 9000, 1, 2, 3));
        assertThat(Stream.of("boss", "noise", "job").map(member::totals))
                .extracting(Totals::holders, Totals::waiters, Totals::overdueHolds, Totals::overdueContenders)
                .containsExactly(tuple(1L, 1L, 0L, 0L), tuple(1L, 1L, 0L, 0L), tuple(1L, 1L, 1L, 1L));
    }

    @Test
    void anUpgraderWaitsBehindTheOtherSharer() {
        Evidence proof = new Evidence(seconds(5), Evidence.UNBOUNDED, Set.of());
        member.waits = List.of(waiting(1, 7, Mode.EXCLUSIVE, 2));
        member.sample(0, claim(idle(1), Mode.SHARED, proof, 7), claim(idle(2), Mode.SHARED, proof, 7));
        assertThat(list("", 9).rows())
                .extracting(
                        row -> row.hold().group().session().id(),
                        row -> row.hold().group().contention().waiters().size())
                .containsExactly(tuple(2L, 1), tuple(1L, 0));
    }

    @Test
    void aWaiterWithoutAHolderIsCountedUnderItsKeysName() {
        member.waits = List.of(waiting(11, 3, Mode.EXCLUSIVE, 400));
        assertThat(member.sample(0).totals("job").overdueContenders()).isOne();
    }

    @Test
    void theListIsWorstFirstAndSaysWhatItLeavesOut() {
        member.waits = List.of(waiting(11, 1, Mode.EXCLUSIVE, 9000), waiting(12, 9, Mode.EXCLUSIVE, 1));
        member.sample(
                0, held(idle(1), 9000, 1, 2), held(idle(2), 70, 3), held(idle(3), 20, 8, 9), held(idle(4), 30, 6));
        assertThat(list("", 9).rows())
                .extracting(row -> row.hold().acquisition().key().text())
                .containsExactly("3", "9", "6", "8", "1");
        assertThat(list("unnamed", 1).omitted()).isEqualTo(2);
    }

    @Test
    void aDuplicatedLeaderIsListedBeforeAllElse() {
        new FakeMember("b", member).sample(1, held(idle(1), 50, 1));
        member.sample(1, held(idle(1), 50, 1), held(idle(2), 9000, 3, 4, 5));
        Report.Listing listing = member.fleet().list("", "", 3);
        assertThat(listing.rows())
                .extracting(row -> row.hold().lock(), Report.Row::duplicated)
                .startsWith(tuple("boss", true), tuple("boss", true));
        assertThat(listing.omitted()).isEqualTo(2);
    }

    @Test
    void anIgnoredLockIsNotBlamedForWhatItsHolderBlocks() {
        member.waits =
                List.of(new Wait(idle(9), new Wait.BehindSessions(List.of(idle(1))), "table", seconds(400), true));
        member.sample(0, held(idle(1), 500, 2, 3));
        assertThat(List.of(
                        member.totals("noise").blockedAgeNanos(),
                        member.totals("job").blockedAgeNanos()))
                .containsExactly(0L, seconds(400));
    }

    @Test
    void aSampleThatHasGrownOldShowsNoLocks() {
        Report fresh = member.sample(0, held(idle(1), 5, 7)).tracker.report(seconds(25));
        assertThat(fresh.members().get(0).isUp()).isTrue();
        MemberReport stale = member.tracker.report(seconds(25) + 1).members().get(0);
        assertThat(stale.locks()).isEmpty();
        assertThat(stale.keySeries()).isEmpty();
        assertThat(stale.problems()).extracting(Problem::reason).containsExactly(Problem.Reason.TIMEOUT);
    }
}
