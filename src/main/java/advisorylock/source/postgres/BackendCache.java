package advisorylock.source.postgres;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Activity.State;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The holders and waiters of the previous sample, so that only those that may have changed are read again. A backend
 * that has begun no statement is as it was if it was idle, or if it waits for a lock now.
 */
final class BackendCache {
    /** A backend notes the time of a change a moment before it publishes it. */
    private static final long MARGIN_SECONDS = 2;

    private static final long CLOCK_TOLERANCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private Map<Long, Backend> backends = Map.of();
    private Map<Long, Long> lockChecksums = Map.of();
    private long serverStartMicros;
    private long serverNowMicros;
    private long finishedAtNanos;
    private boolean knowsPollers;

    /** A statement that began before this second, on the server's clock, has been taken into account. */
    long validBeforeSeconds(SampleRequest request) {
        return request.findRefusals() && !knowsPollers
                ? 0
                : TimeUnit.MICROSECONDS.toSeconds(serverNowMicros) - MARGIN_SECONDS;
    }

    /** 0 if it is not known. */
    long checkpointerPid() {
        return backends.entrySet().stream()
                .filter(entry -> entry.getValue().isCheckpointer())
                .mapToLong(Map.Entry::getKey)
                .findAny()
                .orElse(0);
    }

    /** The pids that have just tried for a lock, and those that had lately done so at the previous sample. */
    Set<Long> possiblePollers(LockRows rows, SampleRequest request) {
        Set<Long> pids = new HashSet<>(rows.changes().mayHaveTried());
        backends.forEach((pid, backend) -> {
            if (request.findRefusals() && RefusalFinder.hasTriedLately(backend, rows)) {
                pids.add(pid);
            }
        });
        return pids;
    }

    /** The backends that still hold good. The cache keeps the map, with any additions. */
    Map<Long, Backend> update(LockRows rows, SampleRequest request) {
        Map<Long, Long> checksums = new HashMap<>();
        rows.held()
                .forEach(held -> checksums.merge(held.pid(), held.checksum() + ((long) held.count() << 40), Long::sum));
        Set<Long> waiting = new HashSet<>();
        rows.waiting().forEach(wait -> waiting.add(wait.pid()));
        Map<Long, Backend> current = new HashMap<>(rows.backends());
        boolean clockSetBack =
                rows.nanosSince(serverNowMicros) < rows.startedAtNanos() - finishedAtNanos - CLOCK_TOLERANCE_NANOS;
        boolean continued = rows.server().startMicros() == serverStartMicros && !clockSetBack;
        for (Map.Entry<Long, Backend> entry : backends.entrySet()) {
            Long pid = entry.getKey();
            Backend cached = entry.getValue();
            // A backend that has just ended is not among the changed ones. If its locks differ, it did not stay idle.
            boolean sameState = waiting.contains(pid)
                    ? cached.state() == State.ACTIVE
                    : cached.isIdleSinceBefore(serverNowMicros)
                            && checksums.containsKey(pid)
                            && checksums.get(pid).equals(lockChecksums.get(pid));
            if (cached.isCheckpointer()
                    ? cached.startMicros() == rows.changes().checkpointerStartMicros()
                    : continued && sameState && !rows.changes().pids().contains(pid)) {
                current.putIfAbsent(pid, cached);
            }
        }
        backends = current;
        lockChecksums = checksums;
        serverStartMicros = rows.server().startMicros();
        serverNowMicros = rows.server().nowMicros();
        finishedAtNanos = rows.finishedAtNanos();
        knowsPollers =
                request.findRefusals() && !clockSetBack && rows.backends().isEmpty();
        return current;
    }
}
