package advisorylock.lock;

import java.util.Set;

/**
 * What a server proves about one hold.
 *
 * @param atLeastNanos the hold is at least this old; 0 without a proof, {@link #HIDDEN} where proofs cannot be seen
 * @param atMostNanos the hold is at most this old, or {@link #UNBOUNDED}
 * @param lockingStatement the statement that took the lock, where the server proves it; else {@link SqlText#NONE}
 */
public record Evidence(long atLeastNanos, long atMostNanos, Set<Fact> facts, SqlText lockingStatement) {
    public static final long HIDDEN = -1;
    public static final long UNBOUNDED = Long.MAX_VALUE;

    public Evidence(long atLeastNanos, long atMostNanos, Set<Fact> facts) {
        this(atLeastNanos, atMostNanos, facts, SqlText.NONE);
    }

    /** Whatever else is known of a hold. */
    public enum Fact {
        /** The lock belongs to the session, and not to one of its transactions. */
        SESSION_SCOPED,
        /** A release and retake would show as another acquisition, so an earlier proof still stands. */
        RETAKES_SHOW,
        /** It may have existed while samples did not show it. */
        MAY_HAVE_BEEN_UNSEEN,
        /** Within the last second its session ran a statement other than the one that took the lock. */
        JUST_SERVED_ANOTHER
    }
}
