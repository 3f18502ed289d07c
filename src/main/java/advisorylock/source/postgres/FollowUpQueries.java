package advisorylock.source.postgres;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Evidence;
import advisorylock.source.postgres.LockRows.Group;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a snapshot only sometimes raises, and a further query answers. */
final class FollowUpQueries {

    /** Each call of pg_blocking_pids locks the lock manager, so brief waits are not asked about, nor very many. */
    private static final long SHORTEST_TRACED_WAIT = TimeUnit.MILLISECONDS.toNanos(250);

    private static final int MOST_TRACED_WAITS = 64;

    /** A row of {@code pg_prepared_xacts}. */
    record Prepared(String gid, long preparedAt, String database, String owner) {}

    private final Map<Long, Prepared> prepared = new HashMap<>();
    private final Map<Long, Set<Long>> blockers = new HashMap<>();
    private @Nullable String roleWithoutStatistics;
    private boolean complete;

    void read(Queries queries, LockRows snapshot) throws SQLException {
        if (snapshot.checkpointerStart() == 0) {
            boolean hidden = snapshot.backends().values().stream().anyMatch(backend -> backend.start() == 0);
            queries.forEachRow(
                    "SELECT current_user, pg_has_role('pg_read_all_stats', 'USAGE')",
                    row -> roleWithoutStatistics = hidden || !row.getBoolean(2) ? row.getString(1) : null);
        }
        Set<Long> traced = waitsToTrace(snapshot);
        if (!traced.isEmpty() && snapshot.holds() > 0) {
            queries.forEachRow(
                    "SELECT pid, unnest(pg_blocking_pids(pid)) FROM unnest(" + Queries.list(traced) + "::int4[]) pid",
                    row -> blockers.computeIfAbsent(row.getLong(1), pid -> new HashSet<>())
                            .add(row.getLong(2)));
        }
        // Last, since a full lock table fails it.
        if (snapshot.groups().stream().anyMatch(group -> group.pid() == 0 && group.isAdvisory())) {
            queries.forEachRow(
                    "SELECT transaction::text::int8, gid, timestamptz_send(prepared), database, owner FROM pg_catalog.pg_prepared_xacts",
                    row -> prepared.put(
                            row.getLong(1),
                            new Prepared(
                                    row.getString(2),
                                    Queries.micros(row, 3),
                                    Queries.text(row, 4),
                                    Queries.text(row, 5))));
        }
        complete = true;
    }

    /** The longest wait for each thing, other than an advisory lock, that is waited for. */
    private static Set<Long> waitsToTrace(LockRows snapshot) {
        Set<String> targets = new HashSet<>();
        return snapshot.groups().stream()
                .filter(group -> !group.isGranted()
                        && !group.isAdvisory()
                        && waitedAtMost(snapshot, group) >= SHORTEST_TRACED_WAIT)
                .sorted(Comparator.comparingLong((Group group) -> waitedAtMost(snapshot, group))
                        .reversed())
                .filter(group -> targets.add(requireNonNull(group.oddity()).target()))
                .limit(MOST_TRACED_WAITS)
                .map(Group::pid)
                .collect(Collectors.toSet());
    }

    /** Exact from version 14 on; before that, the age of the statement. */
    static long waitedAtMost(LockRows snapshot, Group wait) {
        long start = requireNonNull(wait.oddity()).waitStart();
        LockRows.Backend backend = snapshot.backends().get(wait.pid());
        if (start == 0 && backend != null) {
            start = backend.queryStart();
        }
        return start == 0 ? Evidence.UNBOUNDED : snapshot.since(start);
    }

    Optional<String> roleWithoutStatistics() {
        return Optional.ofNullable(roleWithoutStatistics);
    }

    /** Null if it has ended since the locks were read. Nameless, and without a time, if that could not be asked. */
    @Nullable
    Prepared prepared(long xid) {
        return complete ? prepared.get(xid) : new Prepared("", 0, "", "");
    }

    /** The slots of the sessions that a backend waits behind. */
    Set<Long> blockersOf(Group wait) {
        Set<Long> slots = new HashSet<>(blockers.getOrDefault(wait.pid(), Set.of()));
        // The server says 0 for any prepared transaction.
        if (slots.remove(0L)) {
            long xid = requireNonNull(wait.oddity()).xid();
            prepared.keySet().stream()
                    .filter(candidate -> prepared.size() == 1 || candidate == xid)
                    .forEach(candidate -> slots.add(-candidate));
        }
        return slots;
    }
}
