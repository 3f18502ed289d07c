package advisorylock.lock;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Removes literals and comments from a statement that may be cut off anywhere. Where the end of a literal depends on
 * the session's settings, the rest of the statement is dropped.
 */
final class LiteralMasker {
    private static final Pattern DOLLAR_TAG = Pattern.compile("\\$(?:[A-Za-z_\\P{ASCII}][\\w\\P{ASCII}]*+)?\\$");
    private static final Pattern NUMBER = Pattern.compile("\\.?\\d(?:[eE][-+]\\d|[\\w.])*+");
    private static final Pattern WORD = Pattern.compile("[A-Za-z_\\P{ASCII}][\\w$\\P{ASCII}]*+|\\$\\d++");
    private static final Pattern STRING_PREFIX = Pattern.compile("(?i)(?:[ebxn]|u&)'");

    private final String sql;
    private final boolean postgres;
    private final StringBuilder masked = new StringBuilder();
    private int at;

    LiteralMasker(String sql, Engine dialect) {
        this.sql = sql;
        this.postgres = dialect == Engine.POSTGRESQL;
    }

    String mask() {
        while (at < sql.length()) {
            nextToken();
        }
        return masked.toString().strip();
    }

    private void nextToken() {
        char c = sql.charAt(at);
        int end;
        if (c <= ' ') {
            space(at + 1);
        } else if (sql.startsWith("/*", at)) {
            space(endOfBlockComment());
        } else if (startsLineComment()) {
            space(endOfLine());
        } else if (c == (postgres ? '"' : '`')) {
            keep(after(String.valueOf(c), at + 1));
        } else if (c == '\'' || c == '"') {
            literal(endOfString(at, false));
        } else if ((end = endOf(STRING_PREFIX)) > 0) {
            literal(endOfString(end - 1, postgres && Character.toLowerCase(c) == 'e'));
        } else if (postgres && (end = endOf(DOLLAR_TAG)) > 0) {
            literal(after(sql.substring(at, end), end));
        } else if ((end = endOf(NUMBER)) > 0) {
            literal(end);
        } else {
            keep(Math.max(at + 1, endOf(WORD)));
        }
    }

    private boolean startsLineComment() {
        if (sql.startsWith("--", at)) {
            return postgres || at + 2 == sql.length() || sql.charAt(at + 2) <= ' ';
        }
        return !postgres && sql.charAt(at) == '#';
    }

    private int endOfLine() {
        int end = at;
        while (end < sql.length() && sql.charAt(end) != '\n' && !(postgres && sql.charAt(end) == '\r')) {
            end++;
        }
        return end;
    }

    private int endOfBlockComment() {
        int depth = 1;
        int end = at + 2;
        while (end < sql.length() && depth > 0) {
            int step = sql.startsWith("*/", end) ? -1 : postgres && sql.startsWith("/*", end) ? 1 : 0;
            depth += step;
            end += step == 0 ? 1 : 2;
        }
        return end;
    }

    private int endOfString(int opening, boolean backslashEscapes) {
        char quote = sql.charAt(opening);
        for (int i = opening + 1; i < sql.length(); i++) {
            boolean quoteFollows = i + 1 < sql.length() && sql.charAt(i + 1) == quote;
            if (sql.charAt(i) == '\\') {
                if (quoteFollows && !backslashEscapes) {
                    break;
                }
                i++;
            } else if (sql.charAt(i) == quote) {
                if (!quoteFollows) {
                    return i + 1;
                }
                i++;
            }
        }
        return sql.length();
    }

    private int after(String closing, int from) {
        int found = sql.indexOf(closing, from);
        return found < 0 ? sql.length() : found + closing.length();
    }

    private int endOf(Pattern token) {
        Matcher matcher = token.matcher(sql).region(at, sql.length());
        return matcher.lookingAt() ? matcher.end() : -1;
    }

    private void keep(int end) {
        masked.append(sql, at, end);
        at = end;
    }

    private void literal(int end) {
        masked.append('?');
        at = end;
    }

    private void space(int end) {
        if (!masked.isEmpty() && masked.charAt(masked.length() - 1) != ' ') {
            masked.append(' ');
        }
        at = end;
    }
}
