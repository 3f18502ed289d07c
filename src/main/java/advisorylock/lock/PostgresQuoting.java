package advisorylock.lock;

/** Quotes text for SQL that the exporter prints for an operator. */
public final class PostgresQuoting {
    private PostgresQuoting() {}

    /** Uses Unicode escapes for whatever a terminal or the server's settings could make into something else. */
    public static String quote(String text, char quote) {
        StringBuilder quoted = new StringBuilder();
        text.codePoints()
                .forEach(c -> quoted.append(
                        c == quote
                                ? "" + quote + quote
                                : c == '\\' || !Text.isPrintable(c)
                                        ? String.format("\\+%06X", c)
                                        : Character.toString(c)));
        return (quoted.indexOf("\\") < 0 ? "" : "U&") + quote + quoted + quote;
    }
}
