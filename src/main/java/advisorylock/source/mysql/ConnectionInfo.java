package advisorylock.source.mysql;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Engine;
import advisorylock.lock.Key;
import advisorylock.source.ErrorClassifier;
import advisorylock.source.SampleFailure;
import advisorylock.source.mysql.PerformanceSchema.Table;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What stays the same for one connection. */
final class ConnectionInfo {
    private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)\\.\\d+");

    private final Engine engine;
    private final String version;
    private final String serverId;
    private final long connectionId;
    private final boolean performanceSchemaOn;
    private final PerformanceSchema schema;
    private final SampleRequest settings;
    private long thread;

    private ConnectionInfo(ResultSet row, SampleRequest settings) throws SQLException, SampleFailure {
        String fullVersion = row.getString(1);
        engine = fullVersion.contains("MariaDB") ? Engine.MARIADB : Engine.MYSQL;
        Matcher number = VERSION.matcher(fullVersion);
        int release =
                number.lookingAt() ? Integer.parseInt(number.group(1)) * 100 + Integer.parseInt(number.group(2)) : 0;
        // Earlier versions have no metadata_locks table.
        if (release < (engine == Engine.MARIADB ? 1005 : 507)) {
            throw new SampleFailure(
                    List.of(ErrorClassifier.unsupported(
                            fullVersion, engine == Engine.MARIADB ? "MariaDB 10.5" : "MySQL 5.7")),
                    null);
        }
        version = number.group();
        serverId = row.getString(2);
        connectionId = row.getLong(3);
        performanceSchemaOn = row.getBoolean(4);
        schema = new PerformanceSchema(row.getString(5));
        this.settings = settings;
    }

    static ConnectionInfo prepare(Connection connection, SampleRequest settings) throws SQLException, SampleFailure {
        try (Statement statement = connection.createStatement()) {
            // Global limits on results are inherited, and would cut them off silently.
            statement.execute("SET SESSION sql_select_limit = 18446744073709551615, sql_big_selects = 1");
            ResultSet row = statement.executeQuery(
                    "SELECT @@version, CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir), CONNECTION_ID(), @@performance_schema, CURRENT_USER()");
            row.next();
            ConnectionInfo info = new ConnectionInfo(row, settings);
            long millis = settings.serverTimeoutMillis();
            statement.execute(
                    info.engine == Engine.MARIADB
                            ? "SET SESSION max_statement_time = " + millis / 1000.0
                            : "SET SESSION max_execution_time = " + millis);
            return info;
        }
    }

    boolean matches(SampleRequest wanted) {
        return settings.timeout().equals(wanted.timeout());
    }

    Engine engine() {
        return engine;
    }

    /** From then on the Performance Schema has indexes, and records locks by default. */
    boolean isMysql8OrLater() {
        return engine == Engine.MYSQL && !version.startsWith("5.");
    }

    Key.Form nameForm() {
        return engine == Engine.MARIADB ? Key.Form.CUT_NAME : Key.Form.FOLDED_NAME;
    }

    String version() {
        return version;
    }

    String serverId() {
        return serverId;
    }

    long connectionId() {
        return connectionId;
    }

    boolean isPerformanceSchemaOn() {
        return performanceSchemaOn;
    }

    PerformanceSchema schema() {
        return schema;
    }

    /** This connection's id in the Performance Schema, or 0 if that cannot be seen. */
    long thread(Connection connection) throws SQLException {
        if (thread == 0) {
            schema.select(
                    connection,
                    Table.THREADS,
                    "THREAD_ID",
                    "PROCESSLIST_ID = " + connectionId,
                    row -> thread = row.number(1));
        }
        return thread;
    }
}
