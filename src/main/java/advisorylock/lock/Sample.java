package advisorylock.lock;

import java.util.List;
import java.util.Map;

/**
 * One look at a server's locks, taken between two moments. All ages in it are as of {@code finishedAtNanos}.
 *
 * @param serverClockMicros the server's own clock during the sample, in microseconds since 1970
 * @param stillConnected by slot, whether each session that the request asked about still exists; absent where unknown
 * @param problems what makes the view partial
 */
public record Sample(
        Server server,
        long startedAtNanos,
        long finishedAtNanos,
        long serverClockMicros,
        List<SessionLocks> held,
        List<Wait> waits,
        List<Refusal> refusals,
        Map<Long, Boolean> stillConnected,
        List<Problem> problems) {
    /** The number of holds on the server, with those that truncation left out. */
    public long holdCount() {
        return held.stream().mapToLong(SessionLocks::count).sum();
    }

    public boolean isTruncated() {
        return problems.stream().anyMatch(problem -> problem.reason() == Problem.Reason.TRUNCATED);
    }
}
