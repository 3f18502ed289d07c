package advisorylock.source.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import org.postgresql.PGConnection;
import org.postgresql.core.Encoding;

/** Reads times and texts in forms that no setting or encoding affects. */
final class Columns {
    private static final long MICROS_1970_TO_2000 = 946_684_800_000_000L;

    private Columns() {}

    /**
     * SQL that gives a text as its raw bytes. Names and statements come from databases with any encoding, and one
     * invalid byte in a text column would fail the whole query.
     */
    static String asBytes(String expression) {
        return "replace(" + expression + ", chr(92), chr(92) || chr(92))::bytea";
    }

    /** Reads a column of {@link #asBytes}: as UTF-8 if it is valid, else in the server's encoding or as Latin-1. */
    static String name(ResultSet row, int column) throws SQLException {
        byte[] bytes = requireNonNullElse(row.getBytes(column), new byte[0]);
        String name = new String(bytes, UTF_8);
        if (Arrays.equals(name.getBytes(UTF_8), bytes)) {
            return name;
        }
        String encoding =
                row.getStatement().getConnection().unwrap(PGConnection.class).getParameterStatus("server_encoding");
        return new String(
                bytes,
                encoding == null || encoding.equals("UTF8") || encoding.equals("SQL_ASCII")
                        ? ISO_8859_1
                        : Charset.forName(Encoding.getDatabaseEncoding(encoding).name()));
    }

    /** Reads a column of {@code timestamptz_send} as microseconds since 1970, or 0 for NULL. */
    static long micros(ResultSet row, int column) throws SQLException {
        byte[] bytes = row.getBytes(column);
        return bytes == null ? 0 : ByteBuffer.wrap(bytes).getLong() + MICROS_1970_TO_2000;
    }

    /** Reads a column that is always ASCII. Empty for NULL. */
    static String text(ResultSet row, int column) throws SQLException {
        return requireNonNullElse(row.getString(column), "");
    }
}
