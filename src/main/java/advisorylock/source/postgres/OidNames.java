package advisorylock.source.postgres;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The names of databases and roles. They are kept, since a full lock table hides them. */
final class OidNames {
    /** Short enough for a renamed database to show within a minute. */
    private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** A new connection reads every database and each connected role: one of those may be the next to fill the table. */
    private static final String NAMES =
            """
            SELECT true, oid::int8, %s FROM pg_database WHERE ? OR oid::int8 = ANY (?)
            UNION ALL
            SELECT false, role, %s
            FROM (SELECT usesysid::int8 FROM pg_stat_get_activity(NULL) WHERE ? AND usesysid IS NOT NULL
                  UNION SELECT unnest(?::int8[])) roles (role)""".formatted(Columns.asBytes("datname"), Columns.asBytes("pg_get_userbyid(role::oid)"));

    private record Name(String text, long readAtNanos) {}

    /** A session or a prepared transaction. */
    private record Owner(long databaseOid, long roleOid) {}

    private final Map<Long, Name> databases = new HashMap<>();
    private final Map<Long, Name> roles = new HashMap<>();

    /** Whether a name that the sample needs is unknown, or old enough to have changed. */
    boolean isStale(FollowUpQueries sessions, long nowNanos) {
        return owners(sessions)
                .anyMatch(it -> isOld(databases, it.databaseOid, nowNanos) || isOld(roles, it.roleOid, nowNanos));
    }

    private static boolean isOld(Map<Long, Name> names, long oid, long nowNanos) {
        Name name = names.get(oid);
        return oid != 0 && (name == null || nowNanos - name.readAtNanos > MAX_AGE_NANOS);
    }

    private static Stream<Owner> owners(FollowUpQueries sessions) {
        return Stream.concat(
                sessions.backends().values().stream().map(its -> new Owner(its.databaseOid(), its.roleOid())),
                sessions.preparedByXid().values().stream().map(its -> new Owner(its.databaseOid(), its.ownerOid())));
    }

    /** Reads the names that the sample needs or, for a new connection, all that may soon be needed. */
    void refresh(Queries queries, FollowUpQueries sessions, boolean all, long nowNanos) throws SQLException {

        long[] databaseOids =
                owners(sessions).mapToLong(Owner::databaseOid).distinct().toArray();
        long[] roleOids = owners(sessions)
                .mapToLong(Owner::roleOid)
                .filter(oid -> oid != 0)
                .distinct()
                .toArray();
        Map<Long, Name> newDatabases = new HashMap<>();
        Map<Long, Name> newRoles = new HashMap<>();
        // A database that has been dropped stays nameless, and is not asked for again at once.
        LongStream.of(databaseOids).forEach(oid -> newDatabases.put(oid, new Name("", nowNanos)));
        Queries.RowReader addName = row -> (row.getBoolean(1) ? newDatabases : newRoles)
                .put(row.getLong(2), new Name(Columns.name(row, 3), nowNanos));
        queries.forEachRow(NAMES, addName, all, databaseOids, all, roleOids);
        if (all) {
            databases.clear();
            roles.clear();
        }
        databases.putAll(newDatabases);
        roles.putAll(newRoles);
    }

    /** Never empty for a real database, since keys of two databases must stay apart. */
    String database(long oid) {
        Name name = databases.get(oid);
        return oid == 0 ? "" : name == null || name.text.isEmpty() ? "oid " + oid : name.text;
    }

    String role(long oid) {
        Name name = roles.get(oid);
        return name == null ? "" : name.text;
    }
}
