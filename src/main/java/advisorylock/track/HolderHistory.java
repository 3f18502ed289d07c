package advisorylock.track;

import advisorylock.lock.Activity;
import advisorylock.lock.Evidence;
import advisorylock.lock.Evidence.Fact;
import java.util.concurrent.TimeUnit;

/**
 * How a holder has behaved while it had its key.
 *
 * @param sessionScoped the key was seen held outside a transaction
 * @param transactionSince the start of the hold, or the first sight of the holder's current transaction if that is newer
 * @param samplesOutside consecutive samples in which the holder seemed to have no transaction
 * @param servedAt when it was last seen to have run another statement, or {@link Timeline#NEVER}
 */
record HolderHistory(boolean sessionScoped, long transactionSince, int samplesOutside, long servedAt) {

    /** A committing transaction briefly shows its locks without its id, so one such sighting proves nothing. */
    private static final int SAMPLES_TO_BELIEVE_OUTSIDE = 5;

    private static final long RECENTLY = TimeUnit.SECONDS.toNanos(5);

    static HolderHistory begin(Evidence evidence, long now) {
        return new HolderHistory(
                evidence.facts().contains(Fact.SESSION_SCOPED),
                Timeline.NEVER,
                0,
                evidence.facts().contains(Fact.JUST_SERVED_ANOTHER) ? now : Timeline.NEVER);
    }

    HolderHistory extend(Evidence evidence, Activity before, Activity after, long now) {
        int outside = after.transaction().isEmpty() && after.state() == Activity.State.UNKNOWN ? samplesOutside + 1 : 0;
        boolean served = before.progress() != after.progress() && before.progress() != 0 && after.progress() != 0;
        return new HolderHistory(
                sessionScoped
                        || evidence.facts().contains(Fact.SESSION_SCOPED)
                        || outside >= SAMPLES_TO_BELIEVE_OUTSIDE,
                before.transaction().equals(after.transaction()) ? transactionSince : now,
                outside,
                served ? now : servedAt);
    }

    /** Whether it holds a session lock while serving other statements, as a pooled connection does. */
    boolean isReusedAt(long now) {
        return sessionScoped && servedAt > now - RECENTLY;
    }
}
