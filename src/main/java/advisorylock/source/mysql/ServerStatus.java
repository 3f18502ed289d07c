package advisorylock.source.mysql;

import advisorylock.lock.Engine;
import advisorylock.lock.Server;
import java.sql.ResultSet;
import java.sql.SQLException;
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

    static ServerStatus read(ConnectionInfo info) throws SQLException {
        List<ServerStatus> rows = new ArrayList<>();
        PerformanceSchema schema = info.schema();
        PerformanceSchema.RowHandler add = row -> rows.add(of(row));
        if (!schema.runIfGranted(Privilege.CONSUMERS, () -> schema.query(sql(info, CONSUMERS_OFF), add))) {
            schema.query(sql(info, "NULL"), add);
        }
        return rows.get(0);
    }

    /**
     * One statement reads the uptime and the clock, so no delay on the network can come between them. The limit is for
     * a session that a proxy has replaced, and that has lost our settings. MariaDB 12 makes read_only a word.
     */
    private static String sql(ConnectionInfo info, String consumersOff) {
        // An Aurora reader has innodb_read_only on, and read_only off.
        return "SELECT MAX(IF(VARIABLE_NAME = 'Uptime', VARIABLE_VALUE, NULL)), MAX(VARIABLE_NAME <> 'Uptime' AND VARIABLE_VALUE <> '0'),"
                + " UNIX_TIMESTAMP(), UNIX_TIMESTAMP(SYSDATE(6)) * 1000000,"
                + " CONNECTION_ID(), @@global.max_connections, CONCAT(@@global.read_only) IN ('0', 'OFF')"
                + (info.hasInnodb() ? " AND NOT @@global.innodb_read_only, " : ", ")
                + consumersOff
                + (info.engine() == Engine.MARIADB ? " FROM information_schema" : " FROM performance_schema")
                + ".global_status WHERE VARIABLE_NAME IN"
                + " ('Uptime', 'Performance_schema_metadata_lock_lost', 'Performance_schema_thread_instances_lost')"
                + " LIMIT 1";
    }

    private static ServerStatus of(ResultSet row) throws SQLException {
        String uptime = row.getString(1);
        if (uptime == null) {
            throw new SQLException("the server does not report its uptime");
        }
        long clockMicros = row.getLong(4);
        // If the clock is set back past the server's start, the uptime is negative but printed unsigned.
        return new ServerStatus(
                row.getLong(5),
                boot(Long.parseUnsignedLong(uptime), row.getLong(3), clockMicros / MICROS_PER_SECOND),
                clockMicros,
                row.getBoolean(7),
                row.getLong(6),
                row.getBoolean(2),
                List.of(PerformanceSchema.text(row, 8).split(",")));
    }

    /** The uptime is a difference of whole seconds, and was computed between these two readings of the clock. */
    static Server.Boot boot(long uptimeSeconds, long secondBefore, long secondAfter) {
        return new Server.Boot(
                (Math.min(secondBefore, secondAfter) - uptimeSeconds) * MICROS_PER_SECOND,
                (Math.max(secondBefore, secondAfter) - uptimeSeconds + 1) * MICROS_PER_SECOND - 1);
    }
}
