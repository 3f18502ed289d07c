package advisorylock.track;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Engine;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LockBudgetTest {
    private static final long HEAP = 300L << 20;

    private final LockBudget budget = new LockBudget(HEAP);

    private int sample(int member, Engine engine, int locks) {
        int allowed = budget.reserve(member, engine, 250_000);
        budget.settle(member, engine, locks);
        return Math.min(allowed, locks);
    }

    @Test
    void aLoneMemberGetsAllOfMaxLocksAtOnce() {
        assertThat(sample(0, Engine.MYSQL, 250_000)).isEqualTo(250_000);
    }

    @Test
    void theLargestAreCutEvenlyAndTheRestNotAtAll() {
        budget.setMemberCount(22);
        int[] listed = new int[22];
        for (int round = 0; round < 4; round++) {
            for (int member = 0; member < 22; member++) {
                listed[member] = sample(member, Engine.POSTGRESQL, member == 20 ? 10 : member == 21 ? 50_000 : 200_000);
            }
            assertThat(listed[20]).isEqualTo(10);
            assertThat(IntStream.of(listed).sum() * 48L).isLessThan(HEAP * 2 / 5);
        }
        assertThat(listed[21]).isEqualTo(50_000);
        assertThat(Arrays.copyOf(listed, 20)).containsOnly(listed[0]);
        assertThat(listed[0]).isBetween(100_000, 199_999);
    }

    @Test
    void samplesThatRunAtOnceNeverExceedTheBudgetTogether() {
        budget.setMemberCount(50);
        long locks = IntStream.range(0, 50)
                .mapToLong(member -> budget.reserve(member, Engine.POSTGRESQL, 250_000))
                .sum();
        assertThat(locks * 48).isLessThanOrEqualTo(HEAP * 2 / 5);
        IntStream.range(0, 50).forEach(budget::cancel);
        assertThat(sample(0, Engine.POSTGRESQL, 250_000)).isEqualTo(250_000);
    }
}
