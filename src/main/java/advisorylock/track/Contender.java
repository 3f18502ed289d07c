package advisorylock.track;

import advisorylock.lock.Mode;
import advisorylock.lock.Session;

/**
 * A session that wants a key which another holds.
 *
 * @param ageNanos how long it has waited or polled
 */
public record Contender(Role role, Session session, Mode mode, long ageNanos, boolean overdue) {
    /** How it asks for the key. */
    public enum Role {
        /** It is in the server's queue. */
        WAITER,
        /** Its try-lock for this key was refused. */
        POLLER,
        /** Its try-lock was refused and did not show the key, but no other key was held. */
        INFERRED_POLLER
    }

    public boolean isWaiter() {
        return role == Role.WAITER;
    }
}
