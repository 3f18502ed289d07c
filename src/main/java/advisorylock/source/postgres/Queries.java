package advisorylock.source.postgres;

import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.stream.Collectors;

/** Runs the occasional small query, with a timeout that cannot leak through a pooler. */
record Queries(Connection connection, long timeoutMillis) {

    /** Reads the row at the cursor. */
    interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    /** The setting lasts for the one implicit transaction that both statements share. */
    static String timeoutSetting(long millis) {
        return "set_config('statement_timeout', '" + millis + "', true)";
    }

    void forEachRow(String sql, RowReader reader) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SELECT " + timeoutSetting(timeoutMillis) + "; " + sql);
            statement.getMoreResults();
            try (ResultSet rows = statement.getResultSet()) {
                while (rows.next()) {
                    reader.read(rows);
                }
            }
        }
    }

    static String list(Collection<Long> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(",", "'{", "}'"));
    }

    /** Microseconds since 2000 from {@code timestamptz_send}, which costs less than any conversion; 0 for NULL. */
    static long micros(ResultSet row, int column) throws SQLException {
        byte[] bytes = row.getBytes(column);
        return bytes == null ? 0 : ByteBuffer.wrap(bytes).getLong();
    }

    static String text(ResultSet row, int column) throws SQLException {
        return requireNonNullElse(row.getString(column), "");
    }
}
