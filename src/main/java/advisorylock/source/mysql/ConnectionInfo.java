package advisorylock.source.mysql;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Engine;
import advisorylock.lock.Key;
import advisorylock.lock.Server;
import advisorylock.lock.Text;
import advisorylock.source.ErrorClassifier;
import advisorylock.source.SampleFailure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What stays the same for one session on the server. */
final class ConnectionInfo {
    private static final Pattern VERSION_NUMBER = Pattern.compile("\\d+\\.\\d+\\.\\d+");
    private static final String VARIABLES =
            "version hostname port server_id datadir basedir performance_schema innodb_read_only aad_auth_only";

    /**
     * The server runs each comment only from that version on, so this is right even where its version text has been
     * changed. Before MySQL 5.7 and MariaDB 10.5 there is no metadata_locks table.
     */
    private static final String IDENTIFY = """
            SELECT CONNECTION_ID(), CURRENT_USER(), 0 /*M! + 1 */ AS mariadb,
              0 /*M!100500 + 1 */ /*!50700 + 1 */ AS supported, 0 /*!80000 + 1 */ AS mysql8""";

    private final Map<String, String> variables;
    private final Duration timeout;
    private final long connectionId;
    private final PerformanceSchema schema;
    private final Engine engine;
    private final boolean mysql8OrLater;
    private final String version;
    private long ownThread;

    private ConnectionInfo(Connection connection, Map<String, String> variables, ResultSet row, Duration timeout)
            throws SQLException, SampleFailure {
        this.variables = variables;
        this.timeout = timeout;
        connectionId = row.getLong(1);
        schema = new PerformanceSchema(connection, row.getString(2));
        engine = row.getBoolean(3) ? Engine.MARIADB : Engine.MYSQL;
        mysql8OrLater = row.getBoolean(5);
        Matcher number = VERSION_NUMBER.matcher(variable("version"));
        version = number.lookingAt() ? number.group() : Text.label(variable("version"));

        if (!row.getBoolean(4)) {
            String oldest = engine == Engine.MARIADB ? "MariaDB 10.5" : "MySQL 5.7";
            throw new SampleFailure(ErrorClassifier.unsupported(version, oldest));
        }
    }

    /** Sets the session up for sampling. */
    static ConnectionInfo prepare(Connection connection, SampleRequest request) throws SQLException, SampleFailure {
        Map<String, String> variables = SessionSettings.apply(connection, request, VARIABLES);
        try (Statement statement = connection.createStatement()) {
            ResultSet row = statement.executeQuery(IDENTIFY);
            row.next();
            return new ConnectionInfo(connection, variables, row, request.timeout());
        }
    }

    boolean matches(SampleRequest request) {
        return timeout.equals(request.timeout());
    }

    private String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    Engine engine() {
        return engine;
    }

    boolean isMysql8OrLater() {
        return mysql8OrLater;
    }

    Key.Form nameForm() {
        return engine == Engine.MARIADB ? Key.Form.CUT_NAME : Key.Form.FOLDED_NAME;
    }

    Server server(ServerStatus status) {
        String id =
                String.join(" ", variable("hostname"), variable("port"), variable("server_id"), variable("datadir"));
        return new Server(engine, version, hosting(), id, status.boot(), status.writable(), 0, status.maxConnections());
    }

    Server.Hosting hosting() {
        return hosting(variables);
    }

    /** RDS and Aurora install the server under /rdsdbbin, and Azure adds a variable for its directory's logins. */
    static Server.Hosting hosting(Map<String, String> variables) {
        if (variables.getOrDefault("basedir", "").contains("/rdsdbbin/")) {
            return Server.Hosting.AWS_RDS;
        }
        return variables.containsKey("aad_auth_only") ? Server.Hosting.AZURE : Server.Hosting.OTHER;
    }

    long connectionId() {
        return connectionId;
    }

    boolean isPerformanceSchemaOn() {
        return variable("performance_schema").equals("ON");
    }

    /** MariaDB can run without it. */
    boolean hasInnodb() {
        return variables.containsKey("innodb_read_only");
    }

    PerformanceSchema schema() {
        return schema;
    }

    /** This connection's id in the Performance Schema, or 0 if that cannot be seen. */
    long ownThread() throws SQLException {
        if (ownThread == 0) {
            schema.select(Privilege.THREADS, "PROCESSLIST_ID = " + connectionId, row -> ownThread = row.getLong(1));
        }
        return ownThread;
    }
}
