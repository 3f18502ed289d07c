package advisorylock.report;

import advisorylock.track.Ages;
import advisorylock.track.Contender;

/**
 * What is held and wanted under one lock name on one member. Ages are the largest of each kind.
 *
 * @param overdueContenders overdue waiters and overdue pollers
 */
public record Totals(
        long holders,
        long overdueHolds,
        Ages ages,
        long blockedAgeNanos,
        long waiters,
        long pollers,
        long overdueContenders,
        long waitAgeNanos) {
    static final Totals NONE = ofHolds(0, 0, new Ages(0, 0, 0), 0);

    static Totals ofHolds(long holders, long overdue, Ages ages, long blockedAgeNanos) {
        return new Totals(holders, overdue, ages, blockedAgeNanos, 0, 0, 0, 0);
    }

    static Totals of(Contender contender) {
        int waiters = contender.isWaiter() ? 1 : 0;
        return new Totals(
                0, 0, NONE.ages, 0, waiters, 1 - waiters, contender.overdue() ? 1 : 0, waiters * contender.ageNanos());
    }

    Totals plus(Totals other) {
        return new Totals(
                holders + other.holders,
                overdueHolds + other.overdueHolds,
                ages.max(other.ages),
                Math.max(blockedAgeNanos, other.blockedAgeNanos),
                waiters + other.waiters,
                pollers + other.pollers,
                overdueContenders + other.overdueContenders,
                Math.max(waitAgeNanos, other.waitAgeNanos));
    }
}
