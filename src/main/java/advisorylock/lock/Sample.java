package advisorylock.lock;

import java.util.List;

/**
 * One look at a server's locks, taken between two moments. Ages that it yields are as of {@code finishedAt}.
 *
 * @param problems what makes the view partial
 */
public record Sample(
        Server server, long startedAt, long finishedAt, List<Claim> claims, List<Wait> waits, List<Problem> problems) {

    /** Whether a hold that is missing from this sample has ended. */
    public boolean isComplete() {
        return problems.stream().noneMatch(problem -> problem.reason() == Problem.Reason.TRUNCATED);
    }
}
