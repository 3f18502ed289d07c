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
public record Waiting(Wait request, long age) {

    /** Follows the waits of a new sample on from those of the previous one, if there was one. */
    static List<Waiting> follow(Sample sample, @Nullable Observation previous) {
        Map<Long, Waiting> before = new HashMap<>();
        if (previous != null) {
            previous.waits()
                    .forEach(waiting -> before.put(waiting.request.session().slot(), waiting));
        }
        List<Waiting> waits = new ArrayList<>(sample.waits().size());
        for (Wait wait : sample.waits()) {
            Waiting earlier = before.get(wait.session().slot());
            long age;
            if (previous != null && earlier != null && earlier.isContinuedBy(wait)) {
                age = earlier.age + sample.finishedAt() - previous.finishedAt();
                age = wait.exact() ? wait.age() : Math.min(age, wait.age());
            } else if (wait.age() == Evidence.UNBOUNDED) {
                age = 0;
            } else if (previous == null || wait.exact()) {
                age = wait.age();
            } else {
                // Its statement may have worked for long before it began to wait.
                age = Math.min(wait.age(), sample.finishedAt() - previous.startedAt());
            }
            waits.add(new Waiting(wait, age));
        }
        return waits;
    }

    private boolean isContinuedBy(Wait later) {
        return request.attempt().equals(later.attempt()) && request.session().isContinuedBy(later.session());
    }
}
