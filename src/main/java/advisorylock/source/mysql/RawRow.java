package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.result.Row;
import java.util.Arrays;

/**
 * One row, read from the driver's own bytes. JDBC's getters take a lock and a converter for each cell, which doubles
 * the cost of reading 100,000 locks. Columns count from 1.
 */
record RawRow(Row row) {

    /** Unsigned, and modulo 2^64, as the Performance Schema's timers need. 0 for NULL. */
    long number(int column) {
        byte[] digits = row.getBytes(column - 1);
        if (digits == null) {
            return 0;
        }
        boolean negative = digits.length > 0 && digits[0] == '-';
        long number = 0;
        for (int i = negative ? 1 : 0; i < digits.length; i++) {
            number = number * 10 + (digits[i] - '0');
        }
        return negative ? -number : number;
    }

    /** Empty for NULL. */
    String text(int column) {
        byte[] bytes = row.getBytes(column - 1);
        return bytes == null ? "" : new String(bytes, UTF_8);
    }

    boolean is(int column, byte[] text) {
        return Arrays.equals(row.getBytes(column - 1), text);
    }

    boolean isNull(int column) {
        return row.getNull(column - 1);
    }
}
