package advisorylock.report;

import advisorylock.lock.Acquisition;
import advisorylock.lock.DatabaseKey;
import advisorylock.track.Ages;
import advisorylock.track.HoldGroup;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One hold, with the requests that wait behind it, longest first.
 *
 * @param blockedAge the longest wait for another type of lock behind its holder
 */
public record Hold(HoldGroup group, Acquisition acquisition, List<Waiter> waiters, long blockedAge) {

    static final Comparator<Hold> WORST_FIRST = (a, b) -> {
        int bySeverity = a.severity().compareTo(b.severity());
        int byWaiters = Integer.compare(b.waiters.size(), a.waiters.size());
        return bySeverity != 0
                ? bySeverity
                : byWaiters != 0
                        ? byWaiters
                        : Long.compare(b.ages().observed(), a.ages().observed());
    };

    private static final long LONG_BLOCK = TimeUnit.MINUTES.toNanos(1);

    /** From the worst. */
    enum Severity {
        HAS_OVERDUE_WAITERS,
        OVERDUE,
        BLOCKS_SESSIONS,
        CONTENDED,
        PLAIN,
        LEADER;

        boolean isUrgent() {
            return compareTo(BLOCKS_SESSIONS) <= 0;
        }
    }

    Severity severity() {
        if (!waiters.isEmpty() && waiters.get(0).overdue()) {
            return Severity.HAS_OVERDUE_WAITERS;
        }
        if (group.isOverdue()) {
            return Severity.OVERDUE;
        }
        if (blockedAge > LONG_BLOCK) {
            return Severity.BLOCKS_SESSIONS;
        }
        if (!group.policy().hasLimits()) {
            return Severity.LEADER;
        }
        return waiters.isEmpty() && blockedAge == 0 ? Severity.PLAIN : Severity.CONTENDED;
    }

    public String lock() {
        return group.policy().name();
    }

    public DatabaseKey resource() {
        return DatabaseKey.of(group.session(), acquisition.key());
    }

    public Ages ages() {
        return group.ages();
    }
}
