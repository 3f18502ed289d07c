package advisorylock.track;

/** How some keys have been used: the number of holds that were seen, the longest of them, and the longest wait behind one. */
public record Usage(long holds, long longestHoldNanos, long longestWaitNanos) {
    public static final Usage NONE = new Usage(0, 0, 0);

    /** One of the group's holds. A run of transactions with one key counts for the latest of them. */
    public static Usage of(HoldGroup group) {
        long start = group.history().sessionScoped()
                ? group.since()
                : Math.max(group.since(), group.history().transactionSince());
        return new Usage(
                1,
                group.timeline().lastSeenAt() - start,
                group.contention().peaks().longestWaitNanos());
    }

    public Usage plus(Usage other) {
        return merged(other, holds + other.holds);
    }

    /** For two exporters' records of the same holds. */
    Usage max(Usage other) {
        return merged(other, Math.max(holds, other.holds));
    }

    private Usage merged(Usage other, long count) {
        return new Usage(
                count,
                Math.max(longestHoldNanos, other.longestHoldNanos),
                Math.max(longestWaitNanos, other.longestWaitNanos));
    }
}
