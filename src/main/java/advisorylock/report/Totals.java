package advisorylock.report;

import advisorylock.lock.Evidence;
import advisorylock.track.Ages;
import advisorylock.track.Contender;
import advisorylock.track.HoldGroup;

/** What is held and wanted under one lock name on one member. Ages are the largest of each kind. */
public final class Totals {
    static final Totals NONE = new Totals();

    private long holders;
    private long overdueHolds;
    private long waiters;
    private long pollers;
    private long overdueContenders;
    private long waitAgeNanos;
    private long blockedAgeNanos;
    private Ages ages = new Ages(0, 0, 0);

    Totals() {}

    void add(HoldGroup group, long blockedNanos) {
        holders += group.acquisitions().size();
        overdueHolds += group.isOverdue() ? group.acquisitions().size() : 0;
        blockedAgeNanos = Math.max(blockedAgeNanos, blockedNanos);
        Ages more = group.ages();
        ages = new Ages(
                Math.max(ages.lower(), more.lower()),
                Math.max(ages.observed(), more.observed()),
                Math.max(ages.upper(), more.upper()));
        if (group.contention().size() > 0) {
            group.contention().waiters().forEach(this::add);
            group.contention().pollers().forEach(this::add);
        }
    }

    void add(Contender contender) {
        overdueContenders += contender.overdue() ? 1 : 0;
        if (contender.isWaiter()) {
            waiters++;
            waitAgeNanos = Math.max(waitAgeNanos, contender.ageNanos());
        } else {
            pollers++;
        }
    }

    /** Holds that a truncated sample only counted. Nothing bounds their age. */
    void addOmitted(int count) {
        holders += count;
        ages = new Ages(ages.lower(), ages.observed(), Evidence.UNBOUNDED);
    }

    public long holders() {
        return holders;
    }

    public long overdueHolds() {
        return overdueHolds;
    }

    public long waiters() {
        return waiters;
    }

    public long pollers() {
        return pollers;
    }

    /** Overdue waiters and overdue pollers. */
    public long overdueContenders() {
        return overdueContenders;
    }

    public long waitAgeNanos() {
        return waitAgeNanos;
    }

    public long blockedAgeNanos() {
        return blockedAgeNanos;
    }

    public Ages ages() {
        return ages;
    }
}
