package advisorylock.rule;

import advisorylock.lock.Key;
import java.util.Arrays;

/** How each server shows the name that an application passed to {@code GET_LOCK}. */
public final class MysqlNames {

    /** First and last of each run of characters that MySQL lower-cases. Its table is far older than Java's. */
    private static final int[] FOLDED_RANGES = {
        0x0041, 0x021E, 0x0222, 0x0232, 0x0386, 0x03AB, 0x03DA, 0x03EE, 0x0400, 0x0480, 0x048C, 0x04BE, 0x04C1, 0x04C3,
        0x04C7, 0x04C7, 0x04CB, 0x04CB, 0x04D0, 0x04F4, 0x04F8, 0x04F8, 0x0531, 0x0556, 0x1E00, 0x1E94, 0x1EA0, 0x1EF8,
        0x1F08, 0x212B, 0x2160, 0x216F, 0x24B6, 0x24CF, 0xFF21, 0xFF3A
    };

    private MysqlNames() {}

    public static String onMysql(String name) {
        StringBuilder shown = new StringBuilder(name.length());
        name.codePoints().forEach(c -> shown.appendCodePoint(isFolded(c) ? Character.toLowerCase(c) : c));
        return shown.toString();
    }

    /** Each byte of a four-byte character becomes "?", and the name is cut. */
    public static String onMariadb(String name) {
        StringBuilder shown = new StringBuilder(name.length());
        name.codePoints().forEach(c -> shown.append(Character.isBmpCodePoint(c) ? Character.toString(c) : "????"));
        return name.contains("*")
                ? shown.toString()
                : shown.substring(0, Math.min(shown.length(), Key.SHOWN_CHARACTERS));
    }

    private static boolean isFolded(int character) {
        int position = Arrays.binarySearch(FOLDED_RANGES, character);
        return position >= 0 || -position % 2 == 0;
    }
}
