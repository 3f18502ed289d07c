package advisorylock.storage;

import advisorylock.report.TrackerState;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** Saves the state after a change that matters, so that a quiet fleet writes almost nothing. */
public final class StateSaver {
    /** While a hold is bound for the history, a save also records that it is still there. That is rationed by size. */
    private static final long REFRESH_BYTES_PER_SECOND = 2048;

    private static final int REFRESH_INTERVALS = 3;

    private final StateFile file;
    private OptionalLong savedSignature = OptionalLong.empty();
    private long savedAtNanos;
    private long savedBytes;

    public StateSaver(StateFile file) {
        this.file = file;
    }

    /** To be called every interval or two. After a failure, the next call tries again. Returns whether it saved. */
    public synchronized boolean saveIfNeeded(TrackerState state, long nowNanos, long intervalNanos) throws IOException {
        long refreshNanos = Math.max(
                REFRESH_INTERVALS * intervalNanos, TimeUnit.SECONDS.toNanos(savedBytes / REFRESH_BYTES_PER_SECOND));
        OptionalLong signature = OptionalLong.of(state.signature());
        if (signature.equals(savedSignature)
                && (nowNanos - savedAtNanos < refreshNanos || !state.hasNoteworthyHold())) {
            return false;
        }
        savedBytes = file.save(state);
        savedSignature = signature;
        savedAtNanos = nowNanos;
        return true;
    }
}
