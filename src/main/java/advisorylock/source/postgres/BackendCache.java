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

    private static final Question NOTHING = new Question(0, Set.of(), false, 0);

    private Map<Long, Backend> backends = Map.of();
    private Map<Long, Long> lockChecksums = Map.of();
    private long serverStartMicros;
    private long serverNowMicros;
    private long finishedAtNanos;
    private Question answered = NOTHING;

    /**
     * What the server is to say about its backends.
     *
     * @param checkpointerPid 0 if it is not known
     * @param databaseOids where pollers are looked for, unless that is in all databases
     * @param sinceSeconds statements that began earlier, on the server's clock, have been taken into account
     */
    record Question(long checkpointerPid, Set<Long> databaseOids, boolean allDatabases, long sinceSeconds) {}

    /** Pollers count only behind holds that last, so they are looked for where the previous sample had holders. */
    Question question(SampleRequest request) {
        long checkpointerPid = 0;
        Set<Long> databases = new HashSet<>();
        for (Map.Entry<Long, Backend> entry : backends.entrySet()) {
            if (entry.getValue().isCheckpointer()) {
                checkpointerPid = entry.getKey();
            } else if (request.findRefusals()) {
                databases.add(entry.getValue().databaseOid());
            }
        }
        // A prepared transaction's database is not among them.
        boolean all = request.findRefusals() && (databases.isEmpty() || lockChecksums.containsKey(0L));
        boolean isWider = !answered.allDatabases && (all || !answered.databaseOids.containsAll(databases));
        return new Question(
                checkpointerPid,
                databases,
                all,
                isWider ? 0 : TimeUnit.MICROSECONDS.toSeconds(serverNowMicros) - MARGIN_SECONDS);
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
    Map<Long, Backend> update(LockRows rows, Question question) {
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
        answered = clockSetBack || !rows.backends().isEmpty() ? NOTHING : question;
        return current;
    }
}
