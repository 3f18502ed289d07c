package advisorylock.track;

import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How sampling a member has gone.
 *
 * @param usable the latest attempt gave a sample
 * @param duration of the latest attempt
 */
public record SamplingHealth(
        boolean usable,
        List<Problem> problems,
        long attempts,
        long failures,
        long duration,
        @Nullable Instant lastSuccess) {
    static final SamplingHealth UNTRIED = new SamplingHealth(false, List.of(), 0, 0, 0, null);

    SamplingHealth afterSample(Sample sample, Instant now) {
        return new SamplingHealth(
                true,
                sample.problems(),
                attempts + 1,
                failures,
                sample.finishedAtNanos() - sample.startedAtNanos(),
                now);
    }

    SamplingHealth afterFailure(List<Problem> causes, long took) {
        return new SamplingHealth(false, causes, attempts + 1, failures + 1, took, lastSuccess);
    }
}
