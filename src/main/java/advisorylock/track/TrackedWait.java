package advisorylock.track;

import advisorylock.lock.Evidence;
import advisorylock.lock.Sample;
import advisorylock.lock.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request, and how long it has waited as of the latest sample.
 *
 * @param ageNanos the best estimate, which may be too high where the server does not say when a wait began
 * @param certainAgeNanos what the server proves or the exporter has watched; only this makes a wait overdue
 * @param stayedQueued the previous sample showed this same wait
 */
public record TrackedWait(Wait request, long ageNanos, long certainAgeNanos, boolean stayedQueued) {
    /** Follows the waits of a new sample on from those of the previous one, if there was one. */
    static List<TrackedWait> follow(Sample sample, @Nullable TrackedLocks previous) {
        Map<Long, TrackedWait> before = new HashMap<>();
        if (previous != null) {
            previous.waits().forEach(wait -> before.put(wait.request.session().slot(), wait));
        }
        List<TrackedWait> waits = new ArrayList<>(sample.waits().size());
        for (Wait wait : sample.waits()) {
            TrackedWait earlier = before.get(wait.session().slot());
            boolean stayed = earlier != null && earlier.isContinuedBy(wait);
            long age = wait.ageNanos() == Evidence.UNBOUNDED ? 0 : wait.ageNanos();
            long watched = 0;
            if (previous != null && earlier != null && stayed) {
                long elapsed = sample.finishedAtNanos() - previous.finishedAtNanos();
                age = Math.min(wait.ageNanos(), earlier.ageNanos + elapsed);
                watched = earlier.certainAgeNanos + elapsed;
            } else if (previous != null && !previous.isRestored()) {
                // Its statement may have worked for long before it began to wait.
                age = Math.min(age, sample.finishedAtNanos() - previous.startedAtNanos());
            }
            waits.add(
                    wait.exact()
                            ? new TrackedWait(wait, wait.ageNanos(), wait.ageNanos(), stayed)
                            : new TrackedWait(wait, age, Math.min(age, watched), stayed));
        }
        return waits;
    }

    private boolean isContinuedBy(Wait later) {
        return request.attempt().equals(later.attempt()) && request.session().isContinuedBy(later.session());
    }
}
