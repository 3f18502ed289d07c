package advisorylock.source.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/**
 * Runs the exporter's SQL under the {@link SessionSettings}. A direct connection gets them once. Through a pooler each
 * query brings them in a transaction of its own, since the next one may run on another backend.
 *
 * @param direct whether the connection has one backend to itself
 */
record Queries(Connection connection, SessionSettings settings, boolean direct) {

    /** Reads the results of the statements, in their order. */
    interface ResultReader<T> {
        T read(List<ResultSet> results) throws SQLException;
    }

    /** Reads the row at the cursor. */
    interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    /** Finds out whether the connection is direct, and if so applies the settings for good. */
    static Queries setUp(Connection connection, SessionSettings settings) throws SQLException {
        Queries pooled = new Queries(connection, settings, false);
        // A pooler makes up the pid that it announces.
        int announced = connection.unwrap(PGConnection.class).getBackendPID();
        if (pooled.run(
                "SELECT pg_backend_pid()",
                results -> results.get(0).next() && results.get(0).getInt(1) != announced)) {
            return pooled;
        }
        pooled.forEachRow(settings.forSession(), row -> {});
        return new Queries(connection, settings, true);
    }

    /** For the same connection in the pool's latest wrapper. */
    Queries on(Connection wrapper) {
        return new Queries(wrapper, settings, direct);
    }

    /** Sends one or more statements in one round trip. */
    <T> T run(String sql, ResultReader<T> reader, Object... parameters) throws SQLException {
        try (PreparedStatement statement =
                connection.prepareStatement(direct ? sql : settings.beginTransaction() + sql + "; COMMIT")) {
            if (direct) {
                // Plans once and answers in binary. Named statements would break through a pooler.
                statement.unwrap(PGStatement.class).setPrepareThreshold(1);
            }
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            List<ResultSet> results = new ArrayList<>();
            boolean hasRows = execute(statement);
            while (hasRows || statement.getUpdateCount() != -1) {
                if (hasRows) {
                    results.add(statement.getResultSet());
                }
                hasRows = statement.getMoreResults(Statement.KEEP_CURRENT_RESULT);
            }
            return reader.read(direct ? results : results.subList(1, results.size()));
        }
    }

    void forEachRow(String sql, RowReader reader, Object... parameters) throws SQLException {
        ResultReader<Boolean> allRows = results -> {
            while (results.get(0).next()) {
                reader.read(results.get(0));
            }
            return true;
        };
        run(sql, allRows, parameters);
    }

    /** After an error the server skips the COMMIT, and the failed transaction would keep the pooler's backend. */
    private boolean execute(PreparedStatement statement) throws SQLException {
        try {
            return statement.execute();
        } catch (SQLException failure) {
            if (!direct) {
                try (Statement rollback = connection.createStatement()) {
                    rollback.execute("ROLLBACK");
                } catch (SQLException alsoFailed) {
                    failure.addSuppressed(alsoFailed);
                }
            }
            throw failure;
        }
    }

    /** A parameter of the type {@code int8[]}. */
    static long[] array(Collection<Long> numbers) {
        return numbers.stream().mapToLong(Long::longValue).toArray();
    }
}
