package advisorylock.lock;

/** Tells the time. Tests pass a fake one. */
public interface Clock {
    /** Nanoseconds since 1970. The reading never jumps, even if the machine's clock is set. */
    long nowNanos();
}
