package advisorylock.track;

/**
 * How some keys have been used. Holds that went overdue are counted apart, since they may have been leaks.
 *
 * @param holds the others that were seen
 */
public record Usage(
        long holds, long longestHoldNanos, long longestWaitNanos, long overdueHolds, long longestOverdueNanos) {
    public static final Usage NONE = new Usage(0, 0, 0, 0, 0);

    /** One of the group's holds. */
    public static Usage of(HoldGroup group) {
        return group.isOverdue()
                ? new Usage(0, 0, 0, 1, lengthNanos(group))
                : new Usage(1, lengthNanos(group), group.contention().peaks().longestWaitNanos(), 0, 0);
    }

    /** A run of transactions with one key counts for the latest of them. */
    public static long lengthNanos(HoldGroup group) {
        long start = group.history().sessionScoped()
                ? group.since()
                : Math.max(group.since(), group.history().transactionSince());
        return group.timeline().lastSeenAt() - start;
    }

    /** Whether the job simply takes longer than the limit of {@code unnamed}. */
    public boolean isUsuallyOverdue() {
        return overdueHolds >= Math.max(2, holds);
    }

    /** The longest hold that does not look like a leak. */
    public long usualLongestNanos() {
        return isUsuallyOverdue() ? longestOverdueNanos : longestHoldNanos;
    }

    public Usage plus(Usage other) {
        return merged(other, holds + other.holds, overdueHolds + other.overdueHolds);
    }

    /** For two exporters' records of the same holds. */
    Usage max(Usage other) {
        return merged(other, Math.max(holds, other.holds), Math.max(overdueHolds, other.overdueHolds));
    }

    private Usage merged(Usage other, long count, long overdueCount) {
        return new Usage(
                count,
                Math.max(longestHoldNanos, other.longestHoldNanos),
                Math.max(longestWaitNanos, other.longestWaitNanos),
                overdueCount,
                Math.max(longestOverdueNanos, other.longestOverdueNanos));
    }
}
