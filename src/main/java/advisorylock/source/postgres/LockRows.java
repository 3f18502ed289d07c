package advisorylock.source.postgres;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Mode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The answer to one {@link LockQuery}.
 *
 * @param backends by pid: those that have changed, and those that the query was asked to look for
 * @param checkpointerPid 0 if it is not among them
 * @param showsOwnLock whether {@code pg_locks} listed the query's own locks, as PostgreSQL always does
 */
record LockRows(
        long startedAtNanos,
        long finishedAtNanos,
        ServerRow server,
        List<Held> held,
        List<Waiting> waiting,
        Map<String, Long> preparedXidByTransaction,
        Map<Long, Backend> backends,
        long checkpointerPid,
        boolean showsOwnLock) {

    /**
     * The server itself.
     *
     * @param nowMicros its clock just before the locks were read
     * @param statementCutAtBytes a statement of this length may have been cut off, by the server or by the query
     */
    record ServerRow(
            long nowMicros,
            long startMicros,
            boolean primary,
            long lockTableCapacity,
            long maxConnections,
            int statementCutAtBytes) {}

    /**
     * The advisory locks of one owner in one key space and mode.
     *
     * @param pid 0 for a prepared transaction
     * @param transaction the virtual transaction id, which ends in "/0" outside a transaction
     * @param count more than the keys where the sample is truncated
     * @param checksum of all keys, also those left out
     */
    record Held(long pid, String transaction, Mode mode, List<Acquisition> keys, int count, long checksum) {}

    /**
     * A request for a lock of any type.
     *
     * @param key the one key if the lock is advisory; else empty
     * @param target equal for requests for the same thing in the same mode
     * @param xid the transaction that is waited for, or 0
     * @param startMicros 0 before PostgreSQL 14, and in the first moments of a wait
     */
    record Waiting(
            long pid,
            String transaction,
            Mode mode,
            List<Acquisition> key,
            String target,
            long xid,
            long startMicros) {}

    long holdCount() {
        return held.stream().mapToLong(Held::count).sum();
    }

    /** 0 where hidden. */
    long checkpointerStartMicros() {
        return checkpointerPid == 0
                ? 0
                : requireNonNull(backends.get(checkpointerPid)).startMicros();
    }

    /** The time from a moment on the server's clock until the locks were read, or 0 if the moment is later. */
    long nanosSince(long momentMicros) {
        return TimeUnit.MICROSECONDS.toNanos(Math.max(0, server.nowMicros - momentMicros));
    }
}
