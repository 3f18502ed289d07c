package advisorylock.source.postgres;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The sampling query, for one connection. It takes no lock on a shared catalogue, so a full lock table spares it. */
final class LockQuery {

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
                   CASE WHEN (fingerprint = ANY (?)) IS NOT TRUE THEN array_send(kept) END, database
            FROM (SELECT *, CASE WHEN cardinality(kept) >= 100 THEN hash_array_extended(kept, checksum) END AS fingerprint
                  FROM (SELECT pid, space_and_mode, detail, transaction, wait_start, database, checksum,
                               cardinality(keys) AS size,
                               CASE WHEN cardinality(keys) <= most OR checksum IS NULL THEN keys ELSE keys[:most] || ARRAY(
                                 SELECT key FROM (SELECT unnest(keys[most + 1:]) AS key) rest
                                 WHERE (key IN (SELECT keys[1] FROM grouped WHERE detail = 'key')) IS TRUE)
                               END AS kept
                        FROM allowed, grouped OFFSET 0) cut
                  OFFSET 0) fingerprinted;
            """;

    /** {@code now()} is the start of the transaction, and so a moment before the locks were read. */
    private static final String SERVER = """
        SELECT timestamptz_send(now()), timestamptz_send(pg_postmaster_start_time()), pg_is_in_recovery(),
               current_setting('max_locks_per_transaction')::int8, current_setting('max_connections')::int8,
               current_setting('max_prepared_transactions')::int8, current_setting('track_activity_query_size'),
        """;

    /**
     * The backends that have begun a statement since a given time, those of them that may have tried for a lock, and
     * when the checkpointer started. This costs a fraction of {@code pg_stat_activity}. It comes after the locks:
     * otherwise a session that takes a lock after an idle hour would seem to have held it for that hour.
     */
    private static final String CHANGES = """
               array_send(array_agg(pid)), array_send(array_agg(pid) FILTER (WHERE octet_length(query) < %d
                   AND (query LIKE '%%y_advisory%%' COLLATE "C" OR query LIKE '%%Y_ADVISORY%%' COLLATE "C"))),
               timestamptz_send(max(pg_stat_get_backend_start(id)) FILTER (WHERE pid = ?))
        FROM (SELECT id, pg_stat_get_backend_pid(id)::int8 AS pid,
                     CASE WHEN (pg_stat_get_backend_dbid(id)::int8 = ANY (?) OR ?)
                                   AND pg_stat_get_backend_activity_start(id) > now() - interval '%d min'
                          THEN pg_stat_get_backend_activity(id) END AS query
              FROM (SELECT pg_stat_get_backend_idset() AS id) backends
              WHERE (pg_stat_get_backend_activity_start(id) < (SELECT to_timestamp(?))) IS NOT TRUE OFFSET 0) changed
        """.formatted(Backend.MAX_STATEMENT_BYTES, RefusalFinder.MAX_AGE_MINUTES);

    private final Clock clock;
    private final String withActivity;
    private final String withoutActivity;
    private Map<Long, long[]> keysByFingerprint = new HashMap<>();

    LockQuery(int majorVersion, Clock clock) {
        this.clock = clock;
        String locks = (GROUPED + ALLOWED + LOCKS + SERVER)
                .replace(
                        "{wait_start}",
                        majorVersion >= 14 ? "min(waitstart) FILTER (WHERE NOT granted)" : "NULL::timestamptz");
        withActivity = (locks.replace("{database}", "NULL::int8") + CHANGES).intern();
        withoutActivity = (locks.replace("{database}", "min(database::int8)") + "NULL, NULL, NULL").intern();
    }

    LockRows run(Queries queries, SampleRequest request, BackendCache.Question question) throws SQLException {
        long[] known = Queries.array(keysByFingerprint.keySet());
        return run(
                queries,
                withActivity,
                request.maxLocks(),
                known,
                question.checkpointerPid(),
                Queries.array(question.databaseOids()),
                question.allDatabases(),
                question.sinceSeconds());
    }

    /** Also works where a full lock table keeps the server from checking our role. */
    LockRows runWithoutActivity(Queries queries, SampleRequest request) throws SQLException {
        return run(queries, withoutActivity, request.maxLocks(), Queries.array(keysByFingerprint.keySet()));
    }

    private LockRows run(Queries queries, String sql, Object... parameters) throws SQLException {
        LockRowsReader reader = new LockRowsReader(keysByFingerprint);
        long startedAtNanos = clock.nowNanos();
        LockRows rows = queries.run(
                sql,
                results -> reader.read(results.get(1), results.get(0), startedAtNanos, clock.nowNanos()),
                parameters);
        keysByFingerprint = reader.keysByFingerprint();
        return rows;
    }
}
