package advisorylock.lock;

import java.util.Set;

/**
 * What a server proves about one hold.
 *
 * @param atLeast the hold is at least this old; 0 without a proof, {@link #HIDDEN} where proofs cannot be seen
 * @param atMost the hold is at most this old, or {@link #UNBOUNDED}
 */
public record Evidence(long atLeast, long atMost, Set<Fact> facts) {
    public static final long HIDDEN = -1;
    public static final long UNBOUNDED = Long.MAX_VALUE;

    /** Whatever else is known of a hold. */
    public enum Fact {
        /** It outlives transactions. */
        SESSION_SCOPED,
        /** A retake would show as another grant, so an earlier proof still stands. */
        RETAKES_SHOW,
        /** It may have existed while samples did not show it. */
        MAY_HAVE_BEEN_UNSEEN,
        /** Within the last second its session ran a statement other than the one that took the lock. */
        JUST_SERVED_ANOTHER
    }
}
