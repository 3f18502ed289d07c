package advisorylock.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Acquisition;
import advisorylock.lock.Clock;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.PackedKeys;
import advisorylock.source.postgres.LockRows.Backend;
import advisorylock.source.postgres.LockRows.Group;
import advisorylock.source.postgres.LockRows.WaitOrPrepared;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/** The sampling query, for one connection. It takes no lock on a shared catalogue, so a full lock table spares it. */
final class LockQuery {

    /** With the default work_mem, 100,000 locks would spill to a temporary file in every sample. */
    private static final String SERVER = """
            SELECT timestamptz_send(clock_timestamp()), timestamptz_send(pg_postmaster_start_time()), pg_is_in_recovery(),
                   current_setting('max_locks_per_transaction')::int8
                     * (current_setting('max_connections')::int + current_setting('max_prepared_transactions')::int),
                   pg_backend_pid(), set_config('work_mem', '64MB', true), {timeout};
            """;

    /**
     * The server's cost is in what is done for each lock, so locks are grouped on few and narrow columns, and all else
     * is looked at only for the odd ones. Small groups come first, so that max-locks cuts only the largest holders.
     */
    private static final String LOCKS = """
            WITH grouped AS MATERIALIZED (
              SELECT pid, objsubid, mode::"char" AS mode,
                     CASE WHEN NOT granted OR pid IS NULL THEN format('%s %s %s %s %s', locktype, granted, transactionid,
                       (extract(epoch FROM {waitstart} - timestamptz '2000-01-01 00:00Z') * 1000000)::int8,
                       CASE WHEN granted THEN virtualtransaction
                         ELSE concat_ws('/', mode, database, relation, page, tuple, virtualxid, transactionid, classid, objid) END)
                     END COLLATE "C" AS oddity,
                     min(virtualtransaction COLLATE "C") AS transaction, {aggregate}
                     array_agg((classid::int8 << 32) | objid::int8) AS keys
              FROM pg_catalog.pg_locks
              WHERE locktype = 'advisory' COLLATE "C" OR NOT granted OR (pid IS NULL AND locktype = 'transactionid')
              GROUP BY 1, 2, 3, 4)
            SELECT l.pid, l.transaction, l.objsubid::int4, l.mode = 'E', l.size, l.oddity,
                   array_send(CASE WHEN l.oddity IS NOT NULL OR l.room >= 0 THEN l.keys ELSE l.keys[1 : l.size + l.room] END),
                   {columns}
            FROM (SELECT *, cardinality(keys) AS size,
                         {max-locks} - coalesce(sum(cardinality(keys)) FILTER (WHERE oddity IS NULL)
                                       OVER (ORDER BY cardinality(keys), pid ROWS UNBOUNDED PRECEDING), 0)::int4 AS room
                  FROM grouped) l
            {join}
            """;

    /** The query travels as bytes: it may come from a database with another encoding, and fail the server's check. */
    private static final String ACTIVITY_COLUMNS = """
            a.datid::int8, a.usesysid::int8, a.leader_pid, a.application_name, host(a.client_addr), a.backend_type, a.state,
            timestamptz_send(a.backend_start), timestamptz_send(a.query_start), timestamptz_send(a.state_change),
            substr(replace(a.query, chr(92), chr(92) || chr(92))::bytea, 1, 400), a.pid""";

    /**
     * The argument is always NULL, for all backends. It depends on the locks so that they are read first: in the other
     * order, a session idle for an hour that has just taken a lock would seem to have held it for an hour.
     */
    private static final String ACTIVITY_JOIN = """
            FULL JOIN pg_catalog.pg_stat_get_activity((SELECT CASE WHEN count(*) < 0 THEN 0 END FROM grouped)) a ON a.pid = l.pid
            WHERE l.size IS NOT NULL OR a.backend_type = 'checkpointer'""";

    /**
     * The same for few holders: a row costs five times as much this way, but none is made for the hundreds of sessions that hold nothing.
     */
    private static final String ACTIVITY_BY_PID = """
        FULL JOIN (SELECT {checkpointer} AS pid) c ON false
        LEFT JOIN LATERAL pg_catalog.pg_stat_get_activity(coalesce(l.pid, c.pid, 0) + (SELECT 0 * count(*)::int4 FROM grouped)) a ON true
        WHERE l.size IS NOT NULL OR a.backend_type = 'checkpointer'""";

    private static final int FEW_GROUPS = 25;

    /** Dimensions, flags, element type, length and lower bound. */
    private static final int ARRAY_HEADER_BYTES = 20;

    private final int major;
    private final Clock clock;
    private final SampleRequest settings;
    private final String sql;
    private String sqlByPid = "";
    private long checkpointerPid;
    private boolean fewGroups;
    private boolean direct;

    LockQuery(int major, SampleRequest settings, Clock clock) {
        this.clock = clock;
        this.major = major;
        this.settings = settings;
        this.sql = sql("", ACTIVITY_COLUMNS, ACTIVITY_JOIN);
    }

    private String sql(String extraAggregate, String columns, String join) {
        String waitStart = major >= 14 ? "waitstart" : "NULL::timestamptz";
        return (SERVER + LOCKS)
                .replace("{timeout}", Queries.timeoutSetting(settings.serverTimeoutMillis()))
                .replace("{waitstart}", waitStart)
                .replace("{aggregate}", extraAggregate)
                .replace("{columns}", columns)
                .replace("{max-locks}", Integer.toString(settings.maxLocks()))
                .replace("{join}", join);
    }

    boolean suits(SampleRequest wanted) {
        return settings.timeout().equals(wanted.timeout()) && settings.maxLocks() == wanted.maxLocks();
    }

    LockRows run(Connection connection) throws SQLException {
        LockRows snapshot = fewGroups ? run(connection, sqlByPid, true) : null;
        if (snapshot == null || snapshot.checkpointerStart() == 0) {
            // After a crash behind a pooler, the checkpointer has another pid.
            snapshot = run(connection, sql, true);
        }
        fewGroups = snapshot.checkpointerStart() != 0 && snapshot.groups().size() <= FEW_GROUPS;
        return snapshot;
    }

    /** Also works where a full lock table keeps the server from checking our role. */
    LockRows runWithoutActivity(Connection connection) throws SQLException {
        return run(connection, sql("min(database::int8) AS database,", "l.database", ""), false);
    }

    private void noteCheckpointer(long pid) {
        if (pid != checkpointerPid) {
            checkpointerPid = pid;
            sqlByPid = sql("", ACTIVITY_COLUMNS, ACTIVITY_BY_PID.replace("{checkpointer}", Long.toString(pid)));
        }
    }

    private LockRows run(Connection connection, String text, boolean withActivity) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            if (direct) {
                // Plans once and answers in binary. Named statements would break through a pooler.
                statement.unwrap(PGStatement.class).setPrepareThreshold(1);
            }
            long startedAt = clock.nowNanos();
            statement.execute();
            long finishedAt = clock.nowNanos();

            ResultSet server = statement.getResultSet();
            server.next();
            long now = Queries.micros(server, 1);
            long serverStart = Queries.micros(server, 2);
            boolean primary = !server.getBoolean(3);
            long capacity = server.getLong(4);
            // A pooler makes up the pid that it announces.
            direct = server.getInt(5) == connection.unwrap(PGConnection.class).getBackendPID();

            statement.getMoreResults();
            ResultSet row = statement.getResultSet();
            List<Group> groups = new ArrayList<>();
            Map<Long, Backend> backends = new HashMap<>();
            long checkpointerStart = 0;
            while (row.next()) {
                if (row.getInt(5) == 0) {
                    checkpointerStart = Queries.micros(row, 15);
                    noteCheckpointer(row.getLong(19));
                    continue;
                }
                Group group = group(row);
                groups.add(group);
                if (row.getLong(8) != 0 && !backends.containsKey(group.pid())) {
                    backends.put(
                            group.pid(),
                            withActivity
                                    ? backend(row)
                                    : new Backend(row.getLong(8), 0, 0, "", "", false, "", 0, 0, 0, ""));
                }
            }
            return new LockRows(
                    startedAt, finishedAt, now, serverStart, checkpointerStart, primary, capacity, groups, backends);
        }
    }

    private static Group group(ResultSet row) throws SQLException {
        String odd = row.getString(6);
        WaitOrPrepared oddity = null;
        if (odd != null) {
            String[] fields = odd.split(" ", -1);
            oddity = new WaitOrPrepared(
                    fields[0], fields[1].equals("t"), numberOrZero(fields[2]), numberOrZero(fields[3]), fields[4]);
        }
        int size = row.getInt(5);
        long[] keys = oddity == null || oddity.type().equals("advisory") ? keys(row.getBytes(7)) : new long[size];
        int space = Short.toUnsignedInt((short) row.getInt(3));
        List<Acquisition> grants = switch (space) {
            case 1 -> new PackedKeys(Key.Form.NUMBER, "", keys);
            case 2 -> new PackedKeys(Key.Form.PAIR, "", keys);
            default -> new PackedKeys(Key.Form.EXTENSION, Integer.toString(space), keys);
        };
        return new Group(
                row.getLong(1),
                Queries.text(row, 2),
                row.getBoolean(4) ? Mode.EXCLUSIVE : Mode.SHARED,
                size,
                grants,
                oddity);
    }

    private static long numberOrZero(String text) {
        return text.isEmpty() ? 0 : Long.parseLong(text);
    }

    /** In an array's binary form, each element follows its length. */
    private static long[] keys(byte[] array) {
        int stride = Integer.BYTES + Long.BYTES;
        ByteBuffer buffer = ByteBuffer.wrap(array);
        long[] keys = new long[Math.max(0, (array.length - ARRAY_HEADER_BYTES) / stride)];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = buffer.getLong(ARRAY_HEADER_BYTES + i * stride + Integer.BYTES);
        }
        return keys;
    }

    private static Backend backend(ResultSet row) throws SQLException {
        long start = Queries.micros(row, 15);
        byte[] query = row.getBytes(18);
        return new Backend(
                row.getLong(8),
                row.getLong(9),
                row.getLong(10),
                Queries.text(row, 11),
                Queries.text(row, 12),
                "client backend".equals(row.getString(13)),
                Queries.text(row, 14),
                start,
                Queries.micros(row, 16),
                Queries.micros(row, 17),
                start == 0 || query == null ? "" : new String(query, UTF_8));
    }
}
