package advisorylock.track;

import java.util.SplittableRandom;

/**
 * When samples are due: once in each interval, at a random point of it. A job that runs at a fixed rate can then never
 * stay in step with the samples and look like one long hold. Two samples are less than two intervals apart.
 */
public record SamplingRounds(long seed, long intervalNanos) {
    /** The first moment after this one at which a round of samples is due. */
    public long nextAfter(long momentNanos) {
        long round = Math.floorDiv(momentNanos, intervalNanos);
        return dueAt(round) > momentNanos ? dueAt(round) : dueAt(round + 1);
    }

    private long dueAt(long round) {
        return round * intervalNanos + new SplittableRandom(seed + round).nextLong(intervalNanos);
    }
}
