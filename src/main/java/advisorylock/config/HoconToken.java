package advisorylock.config;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigUtil;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A piece of HOCON text, as it was typed. */
record HoconToken(Kind kind, String text) {
    private static final String SPACES = "\\h\\x0B-\\x0D\\x1C-\\x1F\\u2028\\u2029\\uFEFF";

    /** One group for each {@link Kind}. */
    static final Pattern PATTERN = Pattern.compile(String.join(
            "|",
            "((?:#|//)[^\\n]*+)",
            "([" + SPACES + "]++)",
            "(\"\"\"(?s:.*?)(?:\"{3,}|\\z)|\"(?:[^\"\\\\\\n]|\\\\.)*+\"?)",
            "(\\$\\{[^}\\n]*+}?)",
            "([{}\\[\\],:=\\n]|\\+=)",
            "((?:[^{}\\[\\],:=\\n\"#$+./" + SPACES + "]|/(?!/))++|(?s:.))"));

    enum Kind {
        COMMENT,
        SPACE,
        QUOTED,
        SUBSTITUTION,
        SYMBOL,
        WORD,
        END
    }

    static HoconToken next(Matcher tokens) {
        if (!tokens.find()) {
            return new HoconToken(Kind.END, "");
        }
        int group = 1;
        while (tokens.start(group) < 0) {
            group++;
        }
        return new HoconToken(Kind.values()[group - 1], tokens.group());
    }

    boolean is(String symbol) {
        return kind == Kind.SYMBOL && text.equals(symbol);
    }

    /** For {@code ${?NAME}}. */
    boolean isOptional() {
        return text.startsWith("${?");
    }

    /** What a substitution refers to. */
    List<String> target() {
        return splitPath(text.replaceAll("^\\$\\{\\??|}$", ""));
    }

    /** The library holds long text, and splits words, so these count as several. */
    int size() {
        return 1
                + switch (kind) {
                    case WORD, SUBSTITUTION -> text.length() / 4;
                    case QUOTED, SPACE -> text.length() / 20;
                    default -> 0;
                };
    }

    static List<String> splitPath(String expression) {
        try {
            return ConfigUtil.splitPath(expression.strip());
        } catch (ConfigException e) {
            // The library will refuse the text, with the line.
            return List.of();
        }
    }
}
