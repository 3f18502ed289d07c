package advisorylock.storage;

import advisorylock.report.TrackerState;
import advisorylock.track.HoldGroup;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** Saves the state after a change that matters, so that a quiet fleet writes almost nothing. */
public final class StateSaver {
    /** While a hold is bound for the history, a save also records that it is still there. That is rationed by size. */
    private static final long REFRESH_BYTES_PER_SECOND = 2048;

    private static final int REFRESH_INTERVALS = 3;

    /** Saves for healthy holds are rationed too, or a server whose many locks keep changing would wear out the disk. */
    private static final long HEALTHY_BYTES_PER_SECOND = 16_384;

    private final StateFile file;
    private OptionalLong savedUrgent = OptionalLong.empty();
    private long savedLasting;
    private long savedAtNanos;
    private long savedBytes;

    public StateSaver(StateFile file) {
        this.file = file;
    }

    /** To be called every interval or two. After a failure, the next call tries again. Returns whether it saved. */
    public synchronized boolean saveIfNeeded(TrackerState state, long nowNanos, long intervalNanos) throws IOException {
        long sinceNanos = nowNanos - savedAtNanos;
        long sinceSeconds = TimeUnit.NANOSECONDS.toSeconds(sinceNanos);
        OptionalLong urgent = OptionalLong.of(state.signature(HoldGroup::isNoteworthy));
        long lasting = state.signature(HoldGroup::wasSeenTwice) + state.usage().signature();
        boolean mayRefresh = sinceNanos >= REFRESH_INTERVALS * intervalNanos
                && sinceSeconds >= savedBytes / REFRESH_BYTES_PER_SECOND;
        if (urgent.equals(savedUrgent)
                && (lasting == savedLasting || sinceSeconds < savedBytes / HEALTHY_BYTES_PER_SECOND)
                && !(mayRefresh && state.hasNoteworthyHold())) {
            return false;
        }
        savedBytes = file.save(state);
        savedUrgent = urgent;
        savedLasting = lasting;
        savedAtNanos = nowNanos;
        return true;
    }
}
