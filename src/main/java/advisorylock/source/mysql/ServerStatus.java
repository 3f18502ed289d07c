package advisorylock.source.mysql;

import advisorylock.lock.Engine;
import advisorylock.lock.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * The server's state at the start of a sample.
 *
 * @param clockMicros the server's clock, in microseconds since 1970
 * @param lostRecords whether the Performance Schema has counted a lock or a session for which it had no room
 * @param consumersOff the Performance Schema's consumers that are switched off; none if that cannot be read
 */
record ServerStatus(
        long connectionId,
        Server.Boot boot,
        long clockMicros,
        boolean writable,
        long maxConnections,
        boolean lostRecords,
        List<String> consumersOff) {
    private static final long MICROS_PER_SECOND = 1_000_000;

    private static final String CONSUMERS_OFF =
            "(SELECT GROUP_CONCAT(NAME) FROM performance_schema.setup_consumers WHERE ENABLED = 'NO')";

    static ServerStatus read(Connection connection, ConnectionInfo info) throws SQLException {
        List<ServerStatus> status = new ArrayList<>();
        boolean granted = info.schema()
                .runIfGranted(Privilege.CONSUMERS, () -> status.add(query(connection, sql(info, CONSUMERS_OFF))));
        return granted ? status.get(0) : query(connection, sql(info, "NULL"));
    }

    /**
     * One statement reads the uptime and the clock, so no delay on the network can come between them. The limit is for
     * a session that a proxy has replaced, and that has lost our settings. MariaDB 12 makes read_only a word.
     */
    private static String sql(ConnectionInfo info, String consumersOff) {
        // An Aurora reader has innodb_read_only on, and read_only off.
        return "SELECT VARIABLE_NAME, VARIABLE_VALUE, UNIX_TIMESTAMP(), UNIX_TIMESTAMP(SYSDATE(6)) * 1000000,"
                + " CONNECTION_ID(), @@global.max_connections, CONCAT(@@global.read_only) IN ('0', 'OFF')"
                + (info.hasInnodb() ? " AND NOT @@global.innodb_read_only, " : ", ")
                + consumersOff
                + (info.engine() == Engine.MARIADB ? " FROM information_schema" : " FROM performance_schema")
                + ".global_status WHERE VARIABLE_NAME IN"
                + " ('Uptime', 'Performance_schema_metadata_lock_lost', 'Performance_schema_thread_instances_lost')"
                + " LIMIT 3";
    }

    private static ServerStatus query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSet row = statement.executeQuery(sql);
            String uptime = null;
            boolean lostRecords = false;
            while (row.next()) {
                if (row.getString(1).equalsIgnoreCase("Uptime")) {
                    uptime = row.getString(2);
                } else {
                    lostRecords |= !row.getString(2).equals("0");
                }
                if (row.isLast() && uptime != null) {
                    long clockMicros = row.getLong(4);
                    // If the clock is set back past the server's start, the uptime is negative but printed unsigned.
                    return new ServerStatus(
                            row.getLong(5),
                            boot(Long.parseUnsignedLong(uptime), row.getLong(3), clockMicros / MICROS_PER_SECOND),
                            clockMicros,
                            row.getBoolean(7),
                            row.getLong(6),
                            lostRecords,
                            List.of(PerformanceSchema.text(row, 8).split(",")));
                }
            }
            throw new SQLException("the server does not report its uptime");
        }
    }

    /** The uptime is a difference of whole seconds, and was computed between these two readings of the clock. */
    static Server.Boot boot(long uptimeSeconds, long secondBefore, long secondAfter) {
        return new Server.Boot(
                (Math.min(secondBefore, secondAfter) - uptimeSeconds) * MICROS_PER_SECOND,
                (Math.max(secondBefore, secondAfter) - uptimeSeconds + 1) * MICROS_PER_SECOND - 1);
    }
}
