package advisorylock.track;

import java.util.concurrent.TimeUnit;

/** How long the tracker waits before it believes something. Most of it scales with the sampling interval. */
public record TrackingDelays(long intervalNanos) {
    private static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long TEN_SECONDS_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** One missed sample is no gap, so that a member which fails now and then still gets its verdicts. */
    long longestWithoutGapNanos() {
        return 3 * intervalNanos;
    }

    /** How long contenders must be overdue before their lock counts as blocking: a minute, at the default interval. */
    public long beforeBlockingNanos() {
        return Math.min(MINUTE_NANOS, 6 * intervalNanos);
    }

    /** A session keeps its last statement for ever, so an older refusal is no sign that it still wants the lock. */
    long oldestRefusalNanos() {
        return Math.max(TEN_SECONDS_NANOS, 2 * intervalNanos);
    }

    /** How long a key must have been the only one held before a refusal without a key is put down to it. */
    long soleKeyNanos() {
        return 6 * intervalNanos;
    }
}
