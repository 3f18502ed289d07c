package advisorylock.report;

import advisorylock.lock.Evidence;
import java.time.Instant;

/** Durations as metrics, JSON and logs show them. */
public final class Seconds {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private Seconds() {}

    /** Rounded down to the millisecond, so that a lower bound stays one. */
    public static double atLeast(long nanos) {
        long millis = nanos / NANOS_PER_MILLI;
        return millis / 1000.0;
    }

    public static double since1970(Instant moment) {
        return moment.toEpochMilli() / 1000.0;
    }

    /** Rounded up to the millisecond, so that an upper bound stays one. */
    public static double atMost(long nanos) {
        return nanos == Evidence.UNBOUNDED ? Double.POSITIVE_INFINITY : atLeast(nanos + NANOS_PER_MILLI - 1);
    }
}
