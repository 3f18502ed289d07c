package advisorylock.lock;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.HexFormat;
import java.util.Locale;

/** Makes text from users and databases safe to show. */
public final class Text {
    private static final int MAX_LABEL_CHARACTERS = 200;
    private static final char REPLACEMENT = '\uFFFD';

    private Text() {}

    /** An enum constant as the public interface spells it. */
    public static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** Bounded and printable. An altered text ends in a hash of the original, so that two texts stay two. */
    public static String label(String text) {
        if (text.length() <= MAX_LABEL_CHARACTERS && isPlainAscii(text)) {
            return text;
        }
        StringBuilder label = new StringBuilder();
        text.codePoints()
                .limit(MAX_LABEL_CHARACTERS)
                .forEach(c -> label.appendCodePoint(isPrintable(c) ? c : REPLACEMENT));
        if (text.contentEquals(label) && text.indexOf(REPLACEMENT) < 0) {
            return text;
        }
        long fnv = 0xCBF29CE484222325L;
        for (int i = 0; i < text.length(); i++) {
            fnv = (fnv ^ text.charAt(i)) * 0x100000001B3L;
        }
        return label + "~" + HexFormat.of().toHexDigits(fnv);
    }

    /** For terminals and logs: whatever could move the cursor or start a line becomes a visible escape. */
    public static String printable(String text) {
        StringBuilder printable = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            if (isPrintable(c)) {
                printable.appendCodePoint(c);
            } else {
                for (char unit : Character.toChars(c)) {
                    printable.append(
                            unit == '\n' ? "\\n" : "\\u" + HexFormat.of().toHexDigits(unit));
                }
            }
        });
        return printable.toString();
    }

    /** A printable JSON string, which HOCON and logfmt take too. */
    public static String quoted(String text) {
        return '"' + printable(new String(JsonStringEncoder.getInstance().quoteAsString(text))) + '"';
    }

    public static boolean isPrintable(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL, Character.SURROGATE, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                false;
            // Joiners belong to emoji and to several scripts; other format characters hide or reorder text.
            case Character.FORMAT -> codePoint == 0x200C || codePoint == 0x200D;
            default -> true;
        };
    }

    private static boolean isPlainAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }
}
