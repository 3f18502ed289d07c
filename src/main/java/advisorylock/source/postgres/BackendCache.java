package advisorylock.source.postgres;

import advisorylock.lock.Activity.State;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The holders and waiters of the previous sample, so that the server need send only those that have changed. */
final class BackendCache {

    /** A backend notes the time of a change a moment before it publishes it. */
    private static final long MARGIN_SECONDS = 2;

    private static final long CLOCK_TOLERANCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private Map<Long, Backend> backends = Map.of();
    private Map<Long, Long> lockChecksums = Map.of();
    private long checkpointerPid;
    private long serverStartMicros;
    private long serverNowMicros;
    private long finishedAtNanos;

    /** A backend whose state last changed before this second, on the server's clock, need not be sent. */
    long validBeforeSeconds() {
        return TimeUnit.MICROSECONDS.toSeconds(serverNowMicros) - MARGIN_SECONDS;
    }

    /** 0 if it is not known. */
    long checkpointerPid() {
        return checkpointerPid;
    }

    /** Pollers count only behind holds that last, so they are looked for only here. Empty stands for everywhere. */
    long[] databasesWithOwners() {
        boolean hasPrepared = lockChecksums.containsKey(0L);
        return backends.values().stream()
                .mapToLong(Backend::databaseOid)
                .filter(oid -> oid != 0 && !hasPrepared)
                .distinct()
                .toArray();
    }

    /** The backends of the rows, and the cached ones that still hold good. The cache keeps the map, with any additions. */
    Map<Long, Backend> update(LockRows rows) {
        Map<Long, Long> checksums = new HashMap<>();
        rows.held()
                .forEach(held -> checksums.merge(held.pid(), held.checksum() + ((long) held.count() << 40), Long::sum));
        rows.waiting().forEach(waiting -> checksums.merge(waiting.pid(), 1L, Long::sum));
        Map<Long, Backend> current = new HashMap<>(rows.backends());
        boolean clockSetBack =
                rows.nanosSince(serverNowMicros) < rows.startedAtNanos() - finishedAtNanos - CLOCK_TOLERANCE_NANOS;
        if (rows.server().startMicros() == serverStartMicros && !clockSetBack) {
            checksums.forEach((pid, checksum) -> {
                Backend cached = backends.get(pid);
                // A backend that has just ended is not sent either. If its locks have changed, it did not stay idle.
                if (cached != null
                        && cached.stateChangeMicros() != 0
                        && (cached.state() == State.ACTIVE || checksum.equals(lockChecksums.get(pid)))) {
                    current.putIfAbsent(pid, cached);
                }
            });
        }
        backends = current;
        checkpointerPid = rows.checkpointerPid();
        lockChecksums = checksums;
        serverStartMicros = rows.server().startMicros();
        serverNowMicros = rows.server().nowMicros();
        finishedAtNanos = rows.finishedAtNanos();
        return current;
    }
}
