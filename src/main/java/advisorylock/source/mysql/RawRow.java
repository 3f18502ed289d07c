package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.jdbc.result.ResultSetImpl;
import com.mysql.cj.protocol.ResultsetRows;
import com.mysql.cj.result.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Consumer;

/**
 * A row of the lock scan, read from the driver's own bytes. JDBC's getters take a lock and a converter for each cell,
 * which matters only here, where there may be 100,000 rows. Columns count from 1.
 */
record RawRow(Row row) {
    private static final byte[] EMPTY = {};

    /** Hands over the rows as they arrive, so that the result is never in memory as a whole. */
    static void stream(Connection connection, String sql, Consumer<RawRow> handler) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(Integer.MIN_VALUE);
            ResultsetRows rows =
                    statement.executeQuery(sql).unwrap(ResultSetImpl.class).getRows();
            try {
                for (Row row = rows.next(); row != null; row = rows.next()) {
                    handler.accept(new RawRow(row));
                }
            } catch (CJException e) {
                throw SQLExceptionsMapping.translateException(e);
            }
        }
    }

    /** Empty for NULL. */
    byte[] bytes(int column) {
        return requireNonNullElse(row.getBytes(column - 1), EMPTY);
    }

    /** Unsigned, and 0 for NULL. */
    long number(int column) {
        long number = 0;
        for (byte digit : bytes(column)) {
            number = number * 10 + (digit - '0');
        }
        return number;
    }

    String text(int column) {
        return new String(bytes(column), UTF_8);
    }

    boolean isNull(int column) {
        return row.getNull(column - 1);
    }
}
