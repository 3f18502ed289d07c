package advisorylock.lock;

import advisorylock.lock.SqlToken.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Reduces a statement to an outline without values. The statement may have failed, so a value may have lost its quotes
 * or have the wrong ones. A name is therefore shown only where SQL expects a table, a column or a function.
 */
final class LiteralMasker {
    /** The part of a statement that a token is in. */
    private enum Clause {
        SELECT_LIST,
        ASSIGNMENTS,
        COLUMN_LIST,
        /** In brackets that hold no query. */
        ARGUMENTS,
        OTHER
    }

    private final SqlText text;
    private final List<SqlToken> tokens;
    private final StringBuilder outline = new StringBuilder();
    private final Deque<Clause> outerClauses = new ArrayDeque<>();
    private Clause clause = Clause.OTHER;
    private boolean keywordsOnly;
    private boolean conditionMayStart;
    private boolean inBetween;
    private int lastObjectIndex = Integer.MIN_VALUE;
    private boolean valuesMayHaveStarted;

    private LiteralMasker(SqlText text) {
        this.text = text;
        this.tokens = SqlTokenizer.tokenize(text);
    }

    static String mask(SqlText text) {
        return new LiteralMasker(text).mask();
    }

    private String mask() {
        boolean malformed = isMalformed();
        for (int i = 0; i < tokens.size(); i++) {
            SqlToken token = token(i);
            if (i == 0 || token(i - 1).is(";")) {
                keywordsOnly = !isShownInOutline(token, token(i + 1));
                clause = Clause.OTHER;
            }
            boolean keyword = SqlKeywords.contains(token);
            if ((keywordsOnly && !keyword && !token.is(";"))
                    || (malformed && valuesMayHaveStarted)
                    || token.kind() == Kind.UNCLOSED
                    || token.kind() == Kind.STRAY) {
                return shortened();
            }
            if (token.isName() && !keyword) {
                i = appendName(i);
            } else if (token.kind() == Kind.STRING || token.kind() == Kind.NUMBER) {
                appendMask(token);
                if (token.kind() == Kind.STRING && text.isCutOff()) {
                    // Only the missing part could show that this string did not really end here.
                    return shortened();
                }
            } else {
                append(token, token.text());
                follow(i);
            }
            // The AND of "BETWEEN a AND b" is followed by a value.
            conditionMayStart = (keyword && SqlKeywords.BEFORE_COLUMN.contains(token.lowerCase()) && !inBetween)
                    || (token.is(",") && clause == Clause.ASSIGNMENTS)
                    || (token.is("(") && conditionMayStart);
            inBetween = token.is("between") || (inBetween && !token.is("and"));
        }
        return text.isCutOff() && !outline.toString().endsWith(SqlText.CUT_MARK) ? shortened() : outline.toString();
    }

    private static boolean isShownInOutline(SqlToken first, SqlToken second) {
        return SqlKeywords.DATA_VERBS.contains(first.lowerCase())
                || (SqlKeywords.SCHEMA_VERBS.contains(first.lowerCase())
                        && SqlKeywords.SCHEMA_OBJECTS.contains(second.lowerCase()));
    }

    /** Whether anything suggests that the quotes are out of step. Then any part of a value may look like SQL. */
    private boolean isMalformed() {
        int depth = 0;
        for (int i = 0; i < tokens.size(); i++) {
            SqlToken token = token(i);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            boolean quoted = token.kind() == Kind.STRING || token.kind() == Kind.UNCLOSED;
            SqlToken next = token(i + 1);
            if (token.kind() == Kind.STRAY
                    || (token.kind() == Kind.UNCLOSED && !text.isCutOff())
                    || (quoted && !token.afterSpace() && token(i - 1).kind() != Kind.SYMBOL)
                    || (quoted && next.kind() != Kind.SYMBOL && !(next.afterSpace() && SqlKeywords.contains(next)))) {
                return true;
            }
        }
        // Counting also finds a quote that a comment or another kind of quote has swallowed.
        return !text.isCutOff() && (depth != 0 || hasOddCount('\'') || hasOddCount('"') || hasOddCount('`'));
    }

    private boolean hasOddCount(char quote) {
        return text.unmasked().chars().filter(c -> c == quote).count() % 2 == 1;
    }

    /** Keeps track of the clause after a keyword, a symbol or a parameter. */
    private void follow(int index) {
        SqlToken token = token(index);
        if (token.is("(") || token.is("[")) {
            outerClauses.push(clause);
            clause = lastObjectIndex == index - 1 && !namesFunction(index) ? Clause.COLUMN_LIST : Clause.ARGUMENTS;
        } else if (token.is(")") || token.is("]")) {
            clause = outerClauses.isEmpty() ? Clause.OTHER : outerClauses.pop();
        } else if (token.is("select")) {
            clause = Clause.SELECT_LIST;
        } else if (token.is("set")) {
            clause = Clause.ASSIGNMENTS;
        } else if (token.is("delete") || (clause != Clause.ARGUMENTS && (token.is("from") || token.is("where")))) {
            clause = Clause.OTHER;
        }
        valuesMayHaveStarted |= token.kind() != Kind.WORD
                || SqlKeywords.BEFORE_VALUE.contains(token.lowerCase())
                || SqlKeywords.COMPARISONS.contains(token.lowerCase());
    }

    /** Whether the name before this bracket is a function, as in {@code FROM dblink(}, and not a table. */
    private boolean namesFunction(int bracket) {
        int first = bracket - 1;
        while (token(first - 1).is(".") && token(first - 2).isName()) {
            first -= 2;
        }
        return !token(first - 1).is("into")
                && !token(first - 1).is("table")
                && !token(first - 1).is("on");
    }

    /** Appends a name with all its parts, as in {@code schema.table}, and returns the index of the last. */
    private int appendName(int first) {
        int last = first;
        while (isQualified(last)) {
            last += 2;
        }
        // After a dot, even a keyword is only a part of a name.
        SqlToken before = token(first - 2).is(".") ? SqlToken.NONE : token(first - 1);
        SqlToken after = token(last + 1);
        boolean startsItem = before.is(",") || before.is("(") || before.is("select");
        boolean object = SqlKeywords.BEFORE_OBJECT.contains(before.lowerCase())
                || (before.is("from")
                        && clause == Clause.OTHER
                        && !token(first - 2).is("distinct"))
                || (before.is("on") && (after.is("(") || after.is("using")));
        boolean alias = lastObjectIndex == first - 1 || before.is("as") || before.is("with");
        boolean column = (conditionMayStart && SqlKeywords.COMPARISONS.contains(after.lowerCase()))
                || (startsItem && clause == Clause.COLUMN_LIST)
                || (startsItem && clause == Clause.SELECT_LIST && last > first);
        boolean type = before.is(":") && token(first - 2).is(":");
        if (object || alias || column || type || after.is("(")) {
            for (int i = first; i <= last; i++) {
                append(token(i), token(i).text());
            }
            lastObjectIndex = object ? last : lastObjectIndex;
        } else {
            appendMask(token(first));
        }
        return last;
    }

    private boolean isQualified(int index) {
        return token(index + 1).is(".") && token(index + 2).isName();
    }

    private SqlToken token(int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : SqlToken.NONE;
    }

    private void appendMask(SqlToken token) {
        append(token, "?");
        valuesMayHaveStarted = true;
    }

    private void append(SqlToken token, String shown) {
        outline.append(token.afterSpace() && !outline.isEmpty() ? " " : "").append(shown);
    }

    private String shortened() {
        return (outline + " " + SqlText.CUT_MARK).strip();
    }
}
