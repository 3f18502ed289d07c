package advisorylock.report;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.FakeMember;
import advisorylock.lock.Identity;
import advisorylock.lock.Mode;
import advisorylock.lock.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeySeriesSelectorTest {

    private static List<String> keys(FakeMember member) {
        return member.report().keySeries().stream()
                .map(entry -> entry.labels().key().key())
                .toList();
    }

    @Test
    void aHoldIsListedByItsSecondSampleAndKeepsItsLabels() {
        FakeMember member = new FakeMember("").sample(0, held(idle(1), 0, 7));
        assertThat(member.report().keysOmitted()).isOne();
        Session borrowed =
                new Session(1, 1, 1, null, new Identity("app", "alice", "next borrower", ""), idle(1).activity());
        assertThat(member.sample(10, held(borrowed, 0, 7)).report().keySeries())
                .extracting(entry -> entry.labels().holder().application())
                .containsExactly("web");
    }

    @Test
    void aListedHoldKeepsItsSlotUntilAWorseOneComes() {
        FakeMember member = new FakeMember("detail.max-keys = 2").sample(0, held(idle(1), 50, 7, 8));
        assertThat(keys(member.sample(10, held(idle(1), 60, 5, 6, 7, 8)).sample(20, held(idle(1), 70, 5, 6, 7, 8))))
                .containsExactly("7", "8");
        member.waits = List.of(FakeMember.waiting(2, 5, Mode.EXCLUSIVE, 1));
        assertThat(keys(member.sample(30, held(idle(1), 80, 5, 6, 7, 8)))).containsExactly("5", "7");
    }

    @Test
    void aFloodOfOverdueHoldsLeavesRoomForAnotherLocksOverdueHold() {
        FakeMember member = new FakeMember("")
                .sample(0, held(idle(1), 9000, LongStream.range(0, 500).toArray()), held(idle(2), 895, 72707369));
        member.sample(10, held(idle(1), 9010, LongStream.range(0, 500).toArray()), held(idle(2), 905, 72707369));
        assertThat(keys(member)).hasSize(20).contains("72707369");
    }

    @Test
    void churnAddsAtMost120SeriesInAnyHourAndNeverHidesAnOverdueHold() {
        FakeMember member = new FakeMember("locks = [{ name = late, key = -1, max-hold = 2h }]");
        Map<Object, Long> firstSeen = new HashMap<>();
        for (long second = 0; second < 3 * 3600; second += 10) {
            long first = second / 20 * 100;
            member.waits = List.of(FakeMember.waiting(3, first, Mode.EXCLUSIVE, 1));
            member.sample(
                    second, held(idle(1), 0, LongStream.range(first, first + 30).toArray()), held(idle(2), second, -1));
            long now = second;
            member.report()
                    .keySeries()
                    .forEach(entry -> Stream.of(entry.labels(), entry.labels().key())
                            .forEach(series -> firstSeen.putIfAbsent(series, now)));
            assertThat(firstSeen.values().stream().filter(at -> at > now - 3600).count())
                    .isLessThanOrEqualTo(120);
        }
        assertThat(firstSeen).hasSizeGreaterThan(240);
        assertThat(keys(member).get(0)).isEqualTo("-1");
    }

    @Test
    void zeroKeepsKeysOut() {
        FakeMember member = new FakeMember("detail.max-keys = 0").sample(0, held(idle(1), 9000, 7));
        assertThat(keys(member)).isEmpty();
        assertThat(member.report().keysOmitted()).isOne();
    }
}
