package advisorylock.source.mysql;

import advisorylock.config.SampleRequest;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/** Overrides the defaults that a session inherits from global variables and from {@code init_connect}. */
final class SessionSettings {

    /** A global limit would silently cut off results, even that of the driver's first query. */
    static final String BEFORE_DRIVER_QUERIES = "sql_select_limit=18446744073709551615,character_set_results=utf8mb4";

    private SessionSettings() {}

    /** Returns the session's values of the variables, whose names have spaces between them, as far as it has them. */
    static Map<String, String> apply(Connection connection, SampleRequest request, String wanted) throws SQLException {
        long timeoutMillis = request.serverTimeoutMillis();
        long timeoutSeconds = timeoutMillis / 1000 + 1;
        try (Statement statement = connection.createStatement()) {
            // Only MariaDB runs a comment marked M!, and only MySQL one marked !50708.
            statement.execute("SET NAMES utf8mb4, autocommit = 1, sql_mode = 'NO_ENGINE_SUBSTITUTION', "
                    + BEFORE_DRIVER_QUERIES
                    + ", sql_big_selects = 1, sql_buffer_result = 0, group_concat_max_len = 1024"
                    + ", time_zone = '+00:00', wait_timeout = 28800"
                    + ", lock_wait_timeout = " + timeoutSeconds
                    + ", net_write_timeout = " + timeoutSeconds
                    + " /*M! , max_session_mem_used = 9223372036854775807, max_statement_time = "
                    + timeoutMillis / 1000.0 + " */"
                    + " /*!50708 , max_execution_time = " + timeoutMillis + " */");
            // In a transaction that init_connect began, our lock on metadata_locks would outlast its query.
            statement.execute("COMMIT AND NO CHAIN NO RELEASE");

            Map<String, String> variables = new HashMap<>();
            String names = (wanted + " wsrep_sync_wait secure_timestamp").replace(" ", "', '");
            PerformanceSchema.query(
                    connection,
                    "SHOW VARIABLES WHERE Variable_name IN ('" + names + "')",
                    row -> variables.put(row.getString(1), PerformanceSchema.text(row, 2)));

            // On Galera, each query would otherwise wait for replication to catch up.
            if (variables.containsKey("wsrep_sync_wait")) {
                statement.execute("SET wsrep_sync_wait = 0");
            }
            // Where MariaDB forbids us to set the session's clock, init_connect cannot have stopped it either.
            if (variables.getOrDefault("secure_timestamp", "NO").equals("NO")) {
                statement.execute("SET timestamp = DEFAULT");
            }

            return variables;
        }
    }
}
