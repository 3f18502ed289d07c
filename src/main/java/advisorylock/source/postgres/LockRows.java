package advisorylock.source.postgres;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Mode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one {@link LockQuery}. The server's moments are microseconds on its own clock, and 0 where hidden.
 *
 * @param now precedes the reading of the locks
 * @param checkpointerStart changes when the server recovers from a backend's crash, which its start time does not
 * @param backends by pid
 */
record LockRows(
        long startedAt,
        long finishedAt,
        long now,
        long serverStart,
        long checkpointerStart,
        boolean primary,
        long capacity,
        List<Group> groups,
        Map<Long, Backend> backends) {

    /**
     * Granted advisory locks of one owner, key space and mode; or any one lock that is waited for; or the id of a
     * prepared transaction.
     *
     * @param pid 0 for a prepared transaction
     * @param size how many locks there are, which is more than the grants where the sample is truncated
     */
    record Group(
            long pid,
            String transaction,
            Mode mode,
            int size,
            List<Acquisition> grants,
            @Nullable WaitOrPrepared oddity) {

        boolean isGranted() {
            return oddity == null || oddity.granted;
        }

        boolean isAdvisory() {
            return oddity == null || oddity.type.equals("advisory");
        }
    }

    /** More about a lock that is waited for, or that belongs to a prepared transaction. */
    record WaitOrPrepared(String type, boolean granted, long xid, long waitStart, String target) {}

    /** A row of {@code pg_stat_activity}. The leader is 0 unless this is a parallel worker. */
    record Backend(
            long database,
            long role,
            long leader,
            String application,
            String client,
            boolean isClient,
            String state,
            long start,
            long queryStart,
            long stateChange,
            String query) {}

    long holds() {
        return groups.stream()
                .filter(group -> group.isGranted() && group.isAdvisory())
                .mapToLong(Group::size)
                .sum();
    }

    boolean isTruncated() {
        return groups.stream().anyMatch(group -> group.grants.size() < group.size);
    }

    /** Nanoseconds from a moment on the server's clock until {@link #now}, or 0 if it is later. */
    long since(long moment) {
        return TimeUnit.MICROSECONDS.toNanos(Math.max(0, now - moment));
    }
}
