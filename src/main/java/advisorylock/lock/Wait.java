package advisorylock.lock;

import java.util.List;

/**
 * A request that waits.
 *
 * @param attempt differs between two waits of one session
 * @param ageNanos how long it has waited if {@code exact}; else the most it can have, or {@link Evidence#UNBOUNDED}
 */
public record Wait(Session session, Target target, String attempt, long ageNanos, boolean exact) {
    /** What is waited for. */
    public sealed interface Target {}

    /** An advisory lock. */
    public record ForKey(Key key, Mode mode) implements Target {}

    /** A lock of another type, such as a table's or a row's, behind these sessions. Empty where they are unknown. */
    public record BehindSessions(List<Session> blockers) implements Target {}
}
