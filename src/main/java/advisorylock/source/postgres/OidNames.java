package advisorylock.source.postgres;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    private record Name(String text, long readAtNanos, long readAtServerMicros) {}

    /** A session or a prepared transaction. Its start is 0 where hidden. */
    private record Owner(long databaseOid, long roleOid, long startMicros) {}

    private final Map<Long, Name> databases = new HashMap<>();
    private final Map<Long, Name> roles = new HashMap<>();

    /** Whether a name that the sample needs is unknown, or may have changed. */
    boolean isStale(FollowUpQueries sessions, LockRows rows) {
        return owners(sessions)
                .anyMatch(owner -> (owner.databaseOid != 0 && isStale(databases.get(owner.databaseOid), owner, rows))
                        || (owner.roleOid != 0 && isStale(roles.get(owner.roleOid), owner, rows)));
    }

    /** A database cannot be renamed while it is in use, so a name that was read in an owner's lifetime stays right. */
    private static boolean isStale(@Nullable Name name, Owner owner, LockRows rows) {
        return name == null
                || (rows.finishedAtNanos() - name.readAtNanos > MAX_AGE_NANOS
                        && (owner.startMicros == 0 || owner.startMicros > name.readAtServerMicros));
    }

    private static Stream<Owner> owners(FollowUpQueries sessions) {
        return Stream.concat(
                sessions.backends().values().stream()
                        .map(its -> new Owner(its.databaseOid(), its.roleOid(), its.startMicros())),
                sessions.preparedByXid().values().stream().map(its -> new Owner(its.databaseOid(), its.ownerOid(), 0)));
    }

    /** Reads the names that the sample needs or, for a new connection, all that may soon be needed. */
    void refresh(Queries queries, FollowUpQueries sessions, boolean all, LockRows rows) throws SQLException {
        Function<String, Name> current =
                text -> new Name(text, rows.finishedAtNanos(), rows.server().nowMicros());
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
        LongStream.of(databaseOids).forEach(oid -> newDatabases.put(oid, current.apply("")));
        Queries.RowReader addName = row ->
                (row.getBoolean(1) ? newDatabases : newRoles).put(row.getLong(2), current.apply(Columns.name(row, 3)));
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
