package advisorylock.track;

import static advisorylock.track.Timeline.NEVER;

import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Which servers have answered for a member, and in what role. Moments are {@link Timeline#NEVER} until they happen.
 *
 * @param promotedAt when it was first seen as a primary after being seen as none
 * @param primarySince the same, or when it was a primary at its first sight
 * @param switchedAt when the address last led from one running replica to another
 * @param switchedBeforeAt and when before that
 */
public record RoleHistory(long promotedAt, long primarySince, long switchedAt, long switchedBeforeAt) {
    static final RoleHistory NONE = new RoleHistory(NEVER, NEVER, NEVER, NEVER);

    /** The exporter reconnects to a replica every few minutes, and a balancer may pick the same one several times. */
    private static final long BALANCED_MEMORY_NANOS = TimeUnit.HOURS.toNanos(1);

    RoleHistory after(@Nullable Server previous, Sample sample, boolean switched) {
        long now = sample.finishedAtNanos();
        if (!sample.server().primary()) {
            return switched
                    ? new RoleHistory(NEVER, NEVER, now, switchedAt)
                    : new RoleHistory(NEVER, NEVER, switchedAt, switchedBeforeAt);
        }
        boolean wasReplica = previous != null && !previous.primary();
        long since = previous == null || wasReplica ? now : primarySince;
        return new RoleHistory(wasReplica ? now : promotedAt, since, NEVER, NEVER);
    }

    /** One switch may be a replica that was replaced for good. */
    boolean isBalancedAt(long nowNanos) {
        return switchedBeforeAt > nowNanos - BALANCED_MEMORY_NANOS;
    }
}
