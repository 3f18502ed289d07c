/**
 * The engine-neutral words: key, session, sample, problem. Moments and durations are nanoseconds, moments on the
 * exporter's monotonic clock.
 */
@NullMarked
package advisorylock.lock;

import org.jspecify.annotations.NullMarked;
