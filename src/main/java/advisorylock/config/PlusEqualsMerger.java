package advisorylock.config;

import com.typesafe.config.ConfigUtil;

/**
 * Turns each run of {@code name += value} lines into one {@code name = ${?name} [values]}, on the same lines. It means
 * the same, but the library recurses for each +=, and overflows its stack on a few hundred pasted rules.
 */
final class PlusEqualsMerger {
    private final String text;
    private final StringBuilder joined = new StringBuilder();
    private int copiedUpTo;

    PlusEqualsMerger(String text) {
        this.text = text;
    }

    /** Takes the offsets in the text of one line's name and value. */
    void add(String name, boolean continuesRun, int nameStart, int valueStart, int valueEnd) {
        if (continuesRun) {
            // Opens the list again.
            joined.setLength(joined.length() - 1);
        }
        joined.append(text, copiedUpTo, nameStart);
        if (!continuesRun) {
            joined.append("%1$s = ${?%1$s} [".formatted(ConfigUtil.quoteString(name)));
        }
        joined.append(text.substring(nameStart, valueStart).replaceAll("[^\n]", ""))
                .append(text, valueStart, valueEnd)
                .append(']');
        copiedUpTo = valueEnd;
    }

    String text() {
        return joined.isEmpty() ? text : joined + text.substring(copiedUpTo);
    }
}
