package advisorylock.lock;

import advisorylock.lock.SqlToken.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits any text into SQL tokens, in linear time. The text may be cut off or malformed. */
final class SqlTokenizer {
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[A-Za-z_\\P{ASCII}][\\w\\P{ASCII}]*+)?\\$");
    private static final Pattern STRING_START = Pattern.compile("(?i:[ebxn]|u&|_[a-z0-9]{3,8})?'|[\"`]");
    private static final Pattern QUOTED_NAME = Pattern.compile("([\"`])[\\p{L}\\w]++\\1(?!\\1)");
    private static final Pattern NUMBER = Pattern.compile("\\.?\\d(?:[eE][-+]\\d|[\\w.])*+");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_](?:[\\p{L}\\p{M}\\w]|\\$(?=\\w))*+");
    private static final Pattern PARAMETER = Pattern.compile("\\?|\\$\\d++");
    private static final String SYMBOLS = "()[],;.:=<>!+-*/%|&^~@#";
    private static final int NOT_FOUND = -1;

    private final String sql;
    private final boolean postgres;
    private final Matcher matcher;
    private final List<SqlToken> tokens = new ArrayList<>();
    private int position;
    private boolean afterSpace;

    private SqlTokenizer(String sql, Engine engine) {
        this.sql = sql;
        this.postgres = engine == Engine.POSTGRESQL;
        this.matcher = WORD.matcher(sql);
    }

    static List<SqlToken> tokenize(SqlText text) {
        SqlTokenizer tokenizer = new SqlTokenizer(text.unmasked(), text.engine());
        while (tokenizer.position < tokenizer.sql.length()) {
            tokenizer.readNext();
        }
        return tokenizer.tokens;
    }

    private void readNext() {
        char c = sql.charAt(position);
        if (c <= ' ') {
            skipTo(position + 1);
        } else if (sql.startsWith("/*", position)) {
            skipTo(endOfBlockComment());
        } else if (sql.startsWith("--", position) || (c == '#' && !postgres)) {
            skipTo(endOfLine());
        } else if (SYMBOLS.indexOf(c) >= 0 && c != '.') {
            add(Kind.SYMBOL, position + 1);
        } else if (c == (postgres ? '"' : '`') && isAt(QUOTED_NAME)) {
            add(Kind.QUOTED_NAME, matcher.end());
        } else if (isAt(STRING_START)) {
            add(Kind.STRING, endOfString(matcher.end() - 1));
        } else if (isAt(WORD)) {
            add(Kind.WORD, matcher.end());
        } else if (isAt(NUMBER)) {
            add(Kind.NUMBER, matcher.end());
        } else if (isAt(PARAMETER)) {
            add(Kind.PARAMETER, matcher.end());
        } else if (isAt(DOLLAR_QUOTE)) {
            int closing = sql.indexOf(matcher.group(), matcher.end());
            add(Kind.STRING, closing < 0 ? NOT_FOUND : closing + matcher.group().length());
        } else {
            add(c == '.' ? Kind.SYMBOL : Kind.STRAY, position + 1);
        }
    }

    private boolean isAt(Pattern token) {
        return matcher.usePattern(token).region(position, sql.length()).lookingAt();
    }

    private int endOfLine() {
        int end = position;
        while (end < sql.length() && sql.charAt(end) != '\n' && !(postgres && sql.charAt(end) == '\r')) {
            end++;
        }
        return end;
    }

    /** Only PostgreSQL nests comments. */
    private int endOfBlockComment() {
        int depth = 1;
        int end = position + 2;
        while (end < sql.length() && depth > 0) {
            int step = sql.startsWith("*/", end) ? -1 : postgres && sql.startsWith("/*", end) ? 1 : 0;
            depth += step;
            end += step == 0 ? 1 : 2;
        }
        return depth == 0 ? end : NOT_FOUND;
    }

    /** Whether a backslash escapes a quote depends on the session's settings, so such a string has no certain end. */
    private int endOfString(int opening) {
        char quote = sql.charAt(opening);
        for (int i = opening + 1; i < sql.length(); i++) {
            boolean quoteFollows = i + 1 < sql.length() && sql.charAt(i + 1) == quote;
            if (sql.charAt(i) == '\\') {
                if (quoteFollows) {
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
        return NOT_FOUND;
    }

    private void skipTo(int end) {
        afterSpace = true;
        if (end == NOT_FOUND) {
            add(Kind.UNCLOSED, NOT_FOUND);
        } else {
            position = end;
        }
    }

    private void add(Kind kind, int end) {
        int start = position;
        position = end == NOT_FOUND ? sql.length() : end;
        tokens.add(new SqlToken(end == NOT_FOUND ? Kind.UNCLOSED : kind, sql.substring(start, position), afterSpace));
        afterSpace = false;
    }
}
