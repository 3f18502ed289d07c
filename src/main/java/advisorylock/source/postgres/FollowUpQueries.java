package advisorylock.source.postgres;

import advisorylock.source.postgres.LockRows.Held;
import advisorylock.source.postgres.LockRows.Waiting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Extra queries, run only when the lock rows show a blocked session, an unknown one or a prepared transaction. */
final class FollowUpQueries {
    private static final String BACKENDS =
            "SELECT a.pid, " + Backend.COLUMNS + " FROM pg_stat_get_activity(NULL) a WHERE a.pid = ANY (?)";

    private static final String PREPARED = """
            SELECT transaction::text::int8, %s, timestamptz_send(prepared), dbid::int8, ownerid::int8
            FROM pg_prepared_xact()""".formatted(Columns.asBytes("gid"));

    private static final String ROLE =
            "SELECT " + Columns.asBytes("current_user") + ", pg_has_role('pg_read_all_stats', 'USAGE')";

    /** A row of {@code pg_prepared_xacts}. */
    record Prepared(long xid, String gid, long preparedAtMicros, long databaseOid, long ownerOid) {}

    private final LockRows rows;
    private final Map<Long, Backend> backends;
    private final BlockerTracer blockers = new BlockerTracer();
    private final Map<Long, Prepared> prepared = new HashMap<>();
    private @Nullable String roleWithoutStatistics;
    private boolean complete;

    /** Backends that have to be looked up are added to the map. */
    FollowUpQueries(LockRows rows, Map<Long, Backend> backends) {
        this.rows = rows;
        this.backends = backends;
    }

    void run(Queries queries) throws SQLException {
        blockers.trace(queries, rows, backends);
        Set<Long> unknown = blockers.allBlockers();
        rows.held().forEach(held -> unknown.add(held.pid()));
        rows.waiting().forEach(waiting -> unknown.add(waiting.pid()));
        unknown.removeAll(backends.keySet());
        if (unknown.remove(0L)) {
            queries.forEachRow(PREPARED, this::addPrepared);
        }
        if (!unknown.isEmpty()) {
            int cutAtBytes = rows.server().statementCutAtBytes();
            Queries.RowReader addBackend = row -> backends.put(row.getLong(1), Backend.read(row, 2, cutAtBytes));
            queries.forEachRow(BACKENDS, addBackend, (Object) Queries.array(unknown));
        }
        complete = true;
        if (rows.checkpointerStartMicros() == 0) {
            boolean hidden = backends.values().stream().anyMatch(backend -> backend.startMicros() == 0);
            queries.forEachRow(
                    ROLE, row -> roleWithoutStatistics = hidden || !row.getBoolean(2) ? Columns.name(row, 1) : null);
        }
    }

    private void addPrepared(ResultSet row) throws SQLException {
        long xid = row.getLong(1);
        prepared.put(
                xid, new Prepared(xid, Columns.name(row, 2), Columns.micros(row, 3), row.getLong(4), row.getLong(5)));
    }

    /** The owners of advisory locks that are neither a backend nor a prepared transaction, as far as could be asked. */
    Set<String> unknownOwners() {
        Set<String> unknown = new HashSet<>();
        for (Held held : rows.held()) {
            if (held.pid() == 0 ? preparedOwner(held) == null : backend(held.pid()) == null) {
                unknown.add(held.pid() == 0 ? held.transaction() : Long.toString(held.pid()));
            }
        }
        return unknown;
    }

    /** Null if it has ended since the locks were read. */
    @Nullable
    Backend backend(long pid) {
        Backend backend = backends.get(pid);
        return backend == null && !complete ? Backend.hidden(0) : backend;
    }

    /** False if a full lock table kept the sessions from being read. */
    boolean isComplete() {
        return complete;
    }

    Map<Long, Backend> backends() {
        return backends;
    }

    /** Null if it has ended since the locks were read. Nameless, and without a time, if that could not be asked. */
    @Nullable
    Prepared preparedOwner(Held held) {
        Long xid = rows.preparedXidByTransaction().get(held.transaction());
        return xid == null ? null : complete ? prepared.get(xid) : new Prepared(xid, "", 0, 0, 0);
    }

    Map<Long, Prepared> preparedByXid() {
        return prepared;
    }

    Set<Long> blockersOf(Waiting wait) {
        return blockers.blockersOf(wait);
    }

    Optional<String> roleWithoutStatistics() {
        return Optional.ofNullable(roleWithoutStatistics);
    }
}
