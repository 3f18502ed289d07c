package advisorylock.report;

import advisorylock.track.Ages;
import advisorylock.track.HoldGroup;

/** What is held and waited for under one lock name on one member. Ages are the largest of each kind. */
public final class Totals {
    public static final Totals NONE = new Totals();

    private long holders;
    private long overdueHolds;
    private long waiters;
    private long overdueWaiters;
    private long waitAge;
    private long blockedAge;
    private Ages ages = new Ages(0, 0, 0);

    Totals() {}

    void add(HoldGroup group, long blocked) {
        holders += group.acquisitions().size();
        overdueHolds += group.isOverdue() ? group.acquisitions().size() : 0;
        blockedAge = Math.max(blockedAge, blocked);
        Ages more = group.ages();
        ages = new Ages(
                Math.max(ages.lower(), more.lower()),
                Math.max(ages.observed(), more.observed()),
                Math.max(ages.upper(), more.upper()));
    }

    void add(Waiter waiter) {
        waiters++;
        overdueWaiters += waiter.overdue() ? 1 : 0;
        waitAge = Math.max(waitAge, waiter.age());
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

    public long overdueWaiters() {
        return overdueWaiters;
    }

    public long waitAge() {
        return waitAge;
    }

    public long blockedAge() {
        return blockedAge;
    }

    public Ages ages() {
        return ages;
    }
}
