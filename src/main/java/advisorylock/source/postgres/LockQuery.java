package advisorylock.source.postgres;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The sampling query, for one connection. It takes no lock on a shared catalogue, so a full lock table spares it. */
final class LockQuery {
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
     * The owners whose state has changed, the sessions that may just have been refused, the watched ones and the
     * checkpointer. The function's argument is NULL, for all backends. It depends on the locks so that they are read
     * first: otherwise a session that takes a lock after an idle hour would seem to have held it for that hour.
     */
    private static final String ACTIVITY =
            """
            UNION ALL
            SELECT a.pid, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, %s
            FROM pg_stat_get_activity((SELECT NULL::int4 FROM grouped LIMIT 1)) a
            WHERE a.pid = ANY (?) OR CASE
              WHEN a.pid IN (SELECT pid FROM grouped) THEN
                (a.state_change < (SELECT to_timestamp(?))) IS NOT TRUE AND a.pid <> pg_backend_pid()
              WHEN a.datid IS NULL THEN a.backend_type = 'checkpointer'
              ELSE ? AND octet_length(a.query) < %d AND a.state_change > (SELECT now() - make_interval(mins => %d))
                   AND (a.query LIKE '%%y_advisory%%' COLLATE "C" OR a.query LIKE '%%Y_ADVISORY%%' COLLATE "C") END
            """.formatted(Backend.COLUMNS, Backend.MAX_STATEMENT_BYTES, RefusalFinder.MAX_AGE_MINUTES);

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

    /** Leaves out the owners whose state last changed before {@code changedSinceSeconds} on the server's clock. */
    LockRows run(Queries queries, SampleRequest request, long changedSinceSeconds) throws SQLException {
        long[] watchedPids = new long[request.watched().size()];
        for (int i = 0; i < watchedPids.length; i++) {
            watchedPids[i] = request.watched().get(i).slot();
        }
        return run(
                queries,
                withActivity,
                request.maxLocks(),
                Queries.array(keysByFingerprint.keySet()),
                watchedPids,
                changedSinceSeconds,
                request.findRefusals());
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
                results -> reader.read(results.get(0), results.get(1), startedAtNanos, clock.nowNanos()),
                parameters);
        keysByFingerprint = reader.keysByFingerprint();
        return rows;
    }
}
