package advisorylock.track;

import advisorylock.lock.Problem;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How sampling a member has gone.
 *
 * @param usable the latest attempt gave a sample
 * @param durationNanos of the latest attempt
 */
public record SamplingHealth(
        boolean usable,
        List<Problem> problems,
        long attempts,
        long failures,
        long durationNanos,
        @Nullable Instant lastSuccess) {
    static final SamplingHealth UNTRIED = new SamplingHealth(false, List.of(), 0, 0, 0, null);

    SamplingHealth afterSample(List<Problem> partialView, long tookNanos, Instant now) {
        return new SamplingHealth(true, partialView, attempts + 1, failures, tookNanos, now);
    }

    SamplingHealth afterFailure(List<Problem> causes, long tookNanos) {
        return new SamplingHealth(false, causes, attempts + 1, failures + 1, tookNanos, lastSuccess);
    }

    boolean hasFailed() {
        return attempts > 0 && !usable;
    }
}
