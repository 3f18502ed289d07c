package advisorylock.source.postgres;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Evidence;
import advisorylock.source.postgres.LockRows.Held;
import advisorylock.source.postgres.LockRows.Waiting;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds who is in the way of the sessions that wait for other types of lock. Each call of {@code pg_blocking_pids} stops
 * the lock manager for a moment, so brief waits are not asked about, nor very many.
 */
final class BlockerTracer {
    private static final String BLOCKERS = "SELECT pid, unnest(pg_blocking_pids(pid::int4)) FROM unnest(?::int8[]) pid";
    private static final long SHORTEST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int MAX_CALLS = 64;
    private static final int MAX_CALLS_FOR_CHAINS = 48;
    private static final int MAX_CHAIN_STEPS = 4;

    private final Map<Long, Set<Long>> blockersByPid = new HashMap<>();
    private final Map<String, Long> firstPidByTarget = new HashMap<>();

    /** Follows the chains that start at a holder first, and then takes the longest wait for each thing. */
    void trace(Queries queries, LockRows rows, Map<Long, Backend> backends) throws SQLException {
        List<Waiting> waits = new ArrayList<>();
        for (Waiting wait : rows.waiting()) {
            if (wait.key().isEmpty()
                    && waitedAtMostNanos(rows, wait, backends.get(wait.pid())) >= SHORTEST_WAIT_NANOS) {
                waits.add(wait);
            }
        }
        if (waits.isEmpty() || rows.held().isEmpty()) {
            return;
        }
        waits.sort(Comparator.comparingLong(wait -> -waitedAtMostNanos(rows, wait, backends.get(wait.pid()))));
        Set<Long> ends = rows.held().stream().map(Held::pid).collect(Collectors.toSet());
        for (int step = 0; step < MAX_CHAIN_STEPS; step++) {
            // Each step leaves calls for the next.
            int limit = MAX_CALLS_FOR_CHAINS * (MAX_CHAIN_STEPS + step + 1) / (2 * MAX_CHAIN_STEPS);
            ends = ask(queries, waits.stream().map(Waiting::pid).filter(ends::contains), limit);
        }
        List<Long> longest = new ArrayList<>();
        for (Waiting wait : waits) {
            if (firstPidByTarget.putIfAbsent(wait.target(), wait.pid()) == null) {
                longest.add(wait.pid());
            }
        }
        ask(queries, longest.stream(), MAX_CALLS);
    }

    /** Returns the blockers that were found. The limit counts earlier calls too. */
    private Set<Long> ask(Queries queries, Stream<Long> pids, int limit) throws SQLException {
        List<Long> asked = pids.filter(pid -> !blockersByPid.containsKey(pid))
                .limit(limit - blockersByPid.size())
                .toList();
        Set<Long> found = new HashSet<>();
        if (!asked.isEmpty()) {
            asked.forEach(pid -> blockersByPid.put(pid, new HashSet<>()));
            Queries.RowReader addBlocker = row -> {
                found.add(row.getLong(2));
                requireNonNull(blockersByPid.get(row.getLong(1))).add(row.getLong(2));
            };
            queries.forEachRow(BLOCKERS, addBlocker, (Object) Queries.array(asked));
        }
        return found;
    }

    /** The pids of all blockers. The server says 0 for any prepared transaction. */
    Set<Long> allBlockers() {
        Set<Long> all = new HashSet<>();
        blockersByPid.values().forEach(all::addAll);
        return all;
    }

    /** Whoever blocks the first in a queue also blocks those behind it that want the same. */
    Set<Long> blockersOf(Waiting wait) {
        long asked =
                blockersByPid.containsKey(wait.pid()) ? wait.pid() : firstPidByTarget.getOrDefault(wait.target(), 0L);
        return blockersByPid.getOrDefault(asked, Set.of());
    }

    /** Exact from version 14 on; before that, the age of the statement. */
    static long waitedAtMostNanos(LockRows rows, Waiting wait, @Nullable Backend backend) {
        long startMicros =
                wait.startMicros() == 0 && backend != null ? backend.statementStartMicros() : wait.startMicros();
        return startMicros == 0 ? Evidence.UNBOUNDED : rows.nanosSince(startMicros);
    }
}
