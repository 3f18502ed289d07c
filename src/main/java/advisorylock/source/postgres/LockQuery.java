package advisorylock.source.postgres;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import advisorylock.lock.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The sampling query, for one connection. It takes no lock on a shared catalogue, so a full lock table spares it. */
final class LockQuery {
    private static final int MOST_SINGLE_LOOKUPS = 24;

    private static final String SERVER = """
            SELECT timestamptz_send(clock_timestamp()), timestamptz_send(pg_postmaster_start_time()), pg_is_in_recovery(),
                   current_setting('max_locks_per_transaction')::int8, current_setting('max_connections')::int8,
                   current_setting('max_prepared_transactions')::int8, current_setting('track_activity_query_size');
            """;

    /**
     * One row for each owner, key space and mode. The server's cost is in what is done for each lock, so the grouping
     * uses few and narrow columns, and only waits and prepared transactions have a detail. The query's own lock
     * shows that pg_locks works.
     */
    private static final String GROUPED = """
            WITH grouped AS MATERIALIZED (
              SELECT pid, (objsubid::int4 << 8) | mode::"char"::int4 AS space_and_mode,
                     CASE WHEN NOT granted THEN
                       CASE WHEN locktype = 'advisory' COLLATE "C" THEN 'key' ELSE concat('other ', transactionid, ' ',
                         concat_ws('/', locktype, mode, database, relation, page, tuple, virtualxid, transactionid, classid, objid))
                       END
                     WHEN pid IS NULL THEN concat('prepared ', transactionid, ' ', virtualtransaction)
                     END COLLATE "C" AS detail,
                     min(virtualtransaction COLLATE "C") AS transaction, {wait_start} AS wait_start,
                     {database} AS database, sum(objid::int4) AS checksum,
                     array_agg((classid::int8 << 32) | objid::int8) AS keys
              FROM pg_locks
              WHERE locktype = 'advisory' COLLATE "C" OR NOT granted
                    OR (pid IS NULL AND locktype = 'transactionid') OR (pid = pg_backend_pid() AND locktype = 'virtualxid')
              GROUP BY 1, 2, 3),
            """;

    /** The most keys that a group may keep, so that all fit within max_locks and the largest groups are cut first. */
    private static final String ALLOWED = """
            allowed AS MATERIALIZED (
              SELECT CASE WHEN (excess > 0) IS NOT TRUE THEN 2147483647 ELSE (
                       SELECT greatest(1, max(share))::int4
                       FROM (SELECT (sum(cardinality(keys)) OVER largest - excess) / count(*) OVER largest AS share
                             FROM grouped WHERE checksum IS NOT NULL AND (detail IS NULL OR pid IS NULL)
                             WINDOW largest AS (ORDER BY cardinality(keys) DESC)) shares)
                     END AS most
              FROM (SELECT sum(cardinality(keys)) - ? AS excess
                    FROM grouped WHERE checksum IS NOT NULL AND (detail IS NULL OR pid IS NULL)) total)
            """;

    /**
     * A group that is cut keeps its first keys in the lock table's order, which is stable, and any key that has a
     * waiter. A large group sends only a fingerprint if the exporter already has its keys. The checksum is its seed,
     * since the server's hash gives the pairs (1, 2) and (2, 1) one value. OFFSET 0 has each step computed only once.
     */
    private static final String LOCKS = """
            SELECT pid, size, space_and_mode, detail, transaction, timestamptz_send(wait_start), checksum, fingerprint,
                   CASE WHEN (fingerprint = ANY (?)) IS NOT TRUE THEN array_send(kept) END, database{no_activity}
            FROM (SELECT *, CASE WHEN cardinality(kept) >= 100 THEN hash_array_extended(kept, checksum) END AS fingerprint
                  FROM (SELECT pid, space_and_mode, detail, transaction, wait_start, database, checksum,
                               cardinality(keys) AS size,
                               CASE WHEN cardinality(keys) <= most OR checksum IS NULL THEN keys ELSE keys[:most] || ARRAY(
                                 SELECT key FROM (SELECT unnest(keys[most + 1:]) AS key) rest
                                 WHERE (key IN (SELECT keys[1] FROM grouped WHERE detail = 'key')) IS TRUE)
                               END AS kept
                        FROM allowed, grouped OFFSET 0) cut
                  OFFSET 0) fingerprinted
            """;

    /**
     * The backends to look at: the owners, but for those still in an earlier wait, the pids that are asked for, and
     * those that may have tried for a lock. Looking up a few costs much less than a pass over all, for which the pid is
     * NULL. The locks are read first: otherwise a session that takes a lock after an idle hour would seem to have held
     * it for that hour.
     */
    private static final String WANTED = """
            SELECT unnest(CASE WHEN ? OR cardinality(pids) > %1$d THEN ARRAY[NULL::int4] ELSE pids END) AS pid
            FROM (SELECT ARRAY(
                SELECT pid FROM grouped WHERE pid <> pg_backend_pid() AND (wait_start < to_timestamp(?)) IS NOT TRUE
                UNION ALL SELECT unnest(?::int8[])::int4
                UNION ALL SELECT pg_stat_get_backend_pid(id) FROM (SELECT pg_stat_get_backend_idset() AS id WHERE ?) ids
                WHERE CASE WHEN (? OR pg_stat_get_backend_dbid(id)::int8 = ANY (?))
                                AND pg_stat_get_backend_activity_start(id) > now() - interval '%2$d min'
                           THEN lower(pg_stat_get_backend_activity(id) COLLATE "C") LIKE '%%try_advisory%%' END
                LIMIT %1$d + 1) AS pids OFFSET 0) few""".formatted(MOST_SINGLE_LOOKUPS, RefusalFinder.MAX_AGE_MINUTES);

    /** Of those, the owners whose state has changed, the ones asked for, the checkpointer, and possible pollers. */
    private static final String ACTIVITY =
            """
            UNION ALL
            SELECT a.pid, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, %s
            FROM (%s) wanted, pg_stat_get_activity(wanted.pid) a
            WHERE a.pid = ANY (?) OR CASE
                WHEN a.pid IN (SELECT pid FROM grouped) THEN
                    (a.state_change < (SELECT to_timestamp(?))) IS NOT TRUE AND a.pid <> pg_backend_pid()
                WHEN a.datid IS NULL THEN a.backend_type = 'checkpointer'
                ELSE ? AND octet_length(a.query) < %d AND a.state_change > (SELECT now() - interval '%d min')
                     AND lower(a.query COLLATE "C") LIKE '%%try_advisory%%' END
            """.formatted(Backend.COLUMNS, WANTED, Backend.MAX_STATEMENT_BYTES, RefusalFinder.MAX_AGE_MINUTES);

    private final Clock clock;
    private final String withActivity;
    private final String withoutActivity;
    private Map<Long, long[]> keysByFingerprint = new HashMap<>();

    LockQuery(int majorVersion, Clock clock) {
        this.clock = clock;
        String locks = (SERVER + GROUPED + ALLOWED + LOCKS)
                .replace(
                        "{wait_start}",
                        majorVersion >= 14 ? "min(waitstart) FILTER (WHERE NOT granted)" : "NULL::timestamptz");
        withActivity = locks.replace("{database}", "NULL::int8")
                        .replace("{no_activity}", ", NULL".repeat(Backend.COLUMN_COUNT - 1))
                + ACTIVITY;
        withoutActivity = locks.replace("{database}", "min(database::int8)").replace("{no_activity}", "");
    }

    /** Leaves out the owners that the cache has as they are. */
    LockRows run(Queries queries, SampleRequest request, BackendCache cache) throws SQLException {
        LockRows rows = runWithActivity(queries, request, cache, cache.checkpointerPid());
        // After a crash the checkpointer has another pid, and a pooler keeps our connection open.
        return cache.checkpointerPid() != 0 && rows.checkpointerStartMicros() == 0
                ? runWithActivity(queries, request, cache, 0)
                : rows;
    }

    private LockRows runWithActivity(Queries queries, SampleRequest request, BackendCache cache, long checkpointerPid)
            throws SQLException {
        long[] pids = LongStream.concat(
                        LongStream.of(checkpointerPid),
                        request.watched().stream().mapToLong(Session::slot))
                .filter(pid -> pid > 0)
                .toArray();
        long[] databases = cache.databasesWithOwners();
        long since = cache.validBeforeSeconds();
        boolean pollers = request.findRefusals();
        return run(
                queries,
                withActivity,
                request,
                checkpointerPid == 0,
                since,
                pids,
                pollers,
                databases.length == 0,
                databases,
                pids,
                since,
                pollers);
    }

    /** Also works where a full lock table keeps the server from checking our role. */
    LockRows runWithoutActivity(Queries queries, SampleRequest request) throws SQLException {
        return run(queries, withoutActivity, request);
    }

    private LockRows run(Queries queries, String sql, SampleRequest request, Object... more) throws SQLException {
        List<Object> parameters =
                new ArrayList<>(List.of(request.maxLocks(), Queries.array(keysByFingerprint.keySet())));
        Collections.addAll(parameters, more);
        LockRowsReader reader = new LockRowsReader(keysByFingerprint);
        long startedAtNanos = clock.nowNanos();
        LockRows rows = queries.run(
                sql,
                results -> reader.read(results.get(0), results.get(1), startedAtNanos, clock.nowNanos()),
                parameters.toArray());
        keysByFingerprint = reader.keysByFingerprint();
        return rows;
    }
}
