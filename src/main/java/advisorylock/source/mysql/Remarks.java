package advisorylock.source.mysql;

import advisorylock.config.Endpoint;
import advisorylock.lock.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code check} points out about a member that can be sampled today. */
final class Remarks {
    private Remarks() {}

    static List<String> find(Connection connection, ConnectionInfo info, Endpoint endpoint, int membersConfigured)
            throws SQLException {
        Map<String, String> status = new HashMap<>();
        PerformanceSchema.query(
                connection,
                "SHOW STATUS WHERE Variable_name IN ('Ssl_cipher', 'wsrep_cluster_size')",
                row -> status.put(row.getString(1), PerformanceSchema.text(row, 2)));

        List<String> remarks = new ArrayList<>();
        boolean canSendPassword = !status.getOrDefault("Ssl_cipher", "").isEmpty()
                || endpoint.driverOptions().containsKey("serverRSAPublicKeyFile")
                || Stream.of("true", "yes")
                        .anyMatch(yes ->
                                yes.equalsIgnoreCase(endpoint.driverOptions().get("allowPublicKeyRetrieval")));
        if (!canSendPassword && info.isMysql8OrLater() && hasCachedPassword(connection)) {
            remarks.add("This login works only while the server has the password in its cache, and will fail after a"
                    + " restart or FLUSH PRIVILEGES. " + MysqlDriver.COLD_CACHE_ADVICE);
        }

        long replicas = count(connection, info, Privilege.THREADS, "PROCESSLIST_COMMAND LIKE 'Binlog Dump%'");
        long nodes = Math.max(
                Long.parseLong(status.getOrDefault("wsrep_cluster_size", "0")),
                count(connection, info, Privilege.GROUP_MEMBERS, "MEMBER_STATE = 'ONLINE'"));
        String advice = " Each server has locks of its own, so add the others to url.";
        if (nodes > membersConfigured) {
            remarks.add("The server is one of " + nodes + " nodes, but the configuration lists " + membersConfigured
                    + "." + advice);
        } else if (replicas >= membersConfigured) {
            remarks.add("The server has " + replicas + (replicas == 1 ? " replica" : " replicas")
                    + ", but the configuration lists " + (membersConfigured - 1) + " besides it." + advice
                    + " (A tool that reads the binary log looks like a replica too.)");
        }
        return remarks;
    }

    /** An account may always see its own definition. One without a password has no AS, and needs no cache. */
    private static boolean hasCachedPassword(Connection connection) throws SQLException {
        boolean[] cached = {false};
        PerformanceSchema.query(
                connection,
                "SHOW CREATE USER CURRENT_USER()",
                row -> cached[0] = row.getString(1).contains("IDENTIFIED WITH 'caching_sha2_password' AS"));
        return cached[0];
    }

    /** 0 if the account may not read the table. MariaDB has no table of group members. */
    private static long count(Connection connection, ConnectionInfo info, Privilege privilege, String condition)
            throws SQLException {
        long[] count = {0};
        if (privilege != Privilege.GROUP_MEMBERS || info.engine() == Engine.MYSQL) {
            info.schema().select(connection, privilege, "COUNT(*)", condition, row -> count[0] = row.getLong(1));
        }
        return count[0];
    }
}
