package advisorylock.source;

import advisorylock.lock.Clock;
import java.util.concurrent.TimeUnit;

/** Reads the machine's clock once, and counts on from there with the monotonic one. */
public final class SystemClock implements Clock {
    public static final SystemClock INSTANCE = new SystemClock();

    private final long offsetNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();

    private SystemClock() {}

    @Override
    public long nowNanos() {
        return System.nanoTime() + offsetNanos;
    }
}
