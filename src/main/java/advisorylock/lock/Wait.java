package advisorylock.lock;

import java.util.Set;

/**
 * A request that waits.
 *
 * @param attempt differs between two waits of one session
 * @param age how long it has waited if {@code exact}; else the most it can have, or {@link Evidence#UNBOUNDED}
 */
public record Wait(Session session, Target target, String attempt, long age, boolean exact) {

    /** What is waited for. */
    public sealed interface Target {}

    /** An advisory lock. */
    public record ForKey(Key key, Mode mode) implements Target {}

    /** A lock of another type, behind the sessions in these {@linkplain Session#slot slots}. */
    public record BehindSessions(Set<Long> slots) implements Target {}
}
