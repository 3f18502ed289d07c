package advisorylock.source.mysql;

import advisorylock.config.Endpoint;
import advisorylock.lock.Engine;
import advisorylock.source.LockReader;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What {@code check} points out about a member that can be sampled today. */
final class CheckRemarks {
    private CheckRemarks() {}

    static List<String> find(ConnectionInfo info, Endpoint endpoint, int membersConfigured) throws SQLException {
        Map<String, String> status = new HashMap<>();
        info.schema()
                .query(
                        "SHOW STATUS WHERE Variable_name IN ('Ssl_cipher', 'wsrep_cluster_size')",
                        row -> status.put(row.getString(1), PerformanceSchema.text(row, 2)));

        List<String> remarks = new ArrayList<>();
        boolean canSendPassword = !status.getOrDefault("Ssl_cipher", "").isEmpty()
                || endpoint.driverOptions().containsKey("serverRSAPublicKeyFile")
                || endpoint.driverOptions()
                        .getOrDefault("allowPublicKeyRetrieval", "")
                        .matches("(?i)true|yes");
        if (!canSendPassword && info.isMysql8OrLater() && hasCachedPassword(info)) {
            remarks.add("This login works only while the server has the password in its cache, and will fail after a"
                    + " restart or FLUSH PRIVILEGES. " + MysqlDriver.COLD_CACHE_ADVICE);
        }

        long replicas = count(info, Privilege.THREADS, "PROCESSLIST_COMMAND LIKE 'Binlog Dump%'");
        long nodes = Math.max(
                Long.parseLong(status.getOrDefault("wsrep_cluster_size", "0")),
                count(info, Privilege.GROUP_MEMBERS, "MEMBER_STATE = 'ONLINE'"));

        if (nodes > membersConfigured) {
            remarks.add("The server is one of " + nodes + " nodes, but the configuration lists " + membersConfigured
                    + "." + LockReader.ADD_THE_OTHERS);
        } else if (replicas >= membersConfigured) {
            remarks.add(LockReader.unlistedReplicas(replicas, membersConfigured)
                    + " (A tool that reads the binary log looks like a replica too.)");
        }
        return remarks;
    }

    /** An account may always see its own definition. One without a password has no AS, and needs no cache. */
    private static boolean hasCachedPassword(ConnectionInfo info) throws SQLException {
        StringBuilder definition = new StringBuilder();
        info.schema().query("SHOW CREATE USER CURRENT_USER()", row -> definition.append(row.getString(1)));
        return definition.indexOf("IDENTIFIED WITH 'caching_sha2_password' AS") >= 0;
    }

    /** 0 if the account may not read the table. MariaDB has no table of group members. */
    private static long count(ConnectionInfo info, Privilege privilege, String condition) throws SQLException {
        return privilege == Privilege.GROUP_MEMBERS && info.engine() == Engine.MARIADB
                ? 0
                : info.schema().list(privilege, "1", condition, row -> true).size();
    }
}
