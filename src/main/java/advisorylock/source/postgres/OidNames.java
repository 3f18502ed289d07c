package advisorylock.source.postgres;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The names of databases and roles, which a full lock table would hide if they were read in each sample. */
final class OidNames {
    private final Map<Long, String> databases = new HashMap<>();
    private final Map<Long, String> roles = new HashMap<>();

    boolean lacksAnyOf(LockRows snapshot) {
        return snapshot.backends().values().stream()
                .anyMatch(backend -> !databases.containsKey(backend.database()) || !roles.containsKey(backend.role()));
    }

    /** Reads every database, and the roles that are connected, since one of those may be the next to fill the table. */
    void refresh(Queries queries, LockRows snapshot) throws SQLException {
        Map<Long, String> newDatabases = new HashMap<>();
        Map<Long, String> newRoles = new HashMap<>();
        // What has been dropped stays nameless, and is not asked for again.
        for (LockRows.Backend backend : snapshot.backends().values()) {
            newDatabases.put(backend.database(), "");
            newRoles.put(backend.role(), "");
        }
        queries.forEachRow(
                """
                SELECT true, oid::int8, datname FROM pg_catalog.pg_database
                UNION ALL
                SELECT false, oid::int8, rolname FROM pg_catalog.pg_roles
                WHERE oid IN (SELECT usesysid FROM pg_catalog.pg_stat_get_activity(NULL) UNION SELECT unnest(""" + Queries.list(newRoles.keySet()) + "::oid[]))",
                row -> (row.getBoolean(1) ? newDatabases : newRoles).put(row.getLong(2), row.getString(3)));
        databases.clear();
        databases.putAll(newDatabases);
        roles.clear();
        roles.putAll(newRoles);
    }

    /** Never empty, since keys of two databases must stay apart. */
    String database(long oid) {
        String name = databases.getOrDefault(oid, "");
        return name.isEmpty() ? "oid " + oid : name;
    }

    String role(long oid) {
        return roles.getOrDefault(oid, "");
    }
}
