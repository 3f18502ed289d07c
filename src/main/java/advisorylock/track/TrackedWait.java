package advisorylock.track;

import advisorylock.lock.Evidence;
import advisorylock.lock.Sample;
import advisorylock.lock.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request, and how long it has waited as of the latest sample. */
public record TrackedWait(Wait request, long age) {

    /** Follows the waits of a new sample on from those of the previous one, if there was one. */
    static List<TrackedWait> follow(Sample sample, @Nullable TrackedLocks previous) {
        Map<Long, TrackedWait> before = new HashMap<>();
        if (previous != null) {
            previous.waits()
                    .forEach(waiting -> before.put(waiting.request.session().slot(), waiting));
        }
        List<TrackedWait> waits = new ArrayList<>(sample.waits().size());
        for (Wait wait : sample.waits()) {
            TrackedWait earlier = before.get(wait.session().slot());
            long age;
            if (previous != null && earlier != null && earlier.isContinuedBy(wait)) {
                age = earlier.age + sample.finishedAtNanos() - previous.finishedAt();
                age = wait.exact() ? wait.ageNanos() : Math.min(age, wait.ageNanos());
            } else if (wait.ageNanos() == Evidence.UNBOUNDED) {
                age = 0;
            } else if (previous == null || wait.exact()) {
                age = wait.ageNanos();
            } else {
                // Its statement may have worked for long before it began to wait.
                age = Math.min(wait.ageNanos(), sample.finishedAtNanos() - previous.startedAt());
            }
            waits.add(new TrackedWait(wait, age));
        }
        return waits;
    }

    private boolean isContinuedBy(Wait later) {
        return request.attempt().equals(later.attempt()) && request.session().isContinuedBy(later.session());
    }
}
