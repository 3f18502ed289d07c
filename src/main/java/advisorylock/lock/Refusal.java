package advisorylock.lock;

import org.jspecify.annotations.Nullable;

/**
 * A session whose latest statement was a try-lock that the server provably refused.
 *
 * @param key null where the statement does not show it, as with a bound parameter
 * @param ageNanos how long ago that statement ended
 * @param tryingForNanos the age of the transaction in which it tries, if that is open; else 0
 */
public record Refusal(
        Session session, Key.Form form, @Nullable Key key, Mode mode, long ageNanos, long tryingForNanos) {}
