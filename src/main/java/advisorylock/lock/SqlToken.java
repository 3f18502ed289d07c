package advisorylock.lock;

import java.util.Locale;

/**
 * One piece of a statement. White space and comments are not tokens.
 *
 * @param afterSpace whether white space or a comment comes before it
 */
record SqlToken(Kind kind, String text, boolean afterSpace) {
    /** Stands for what lies before the first token and after the last. */
    static final SqlToken NONE = new SqlToken(Kind.SYMBOL, "", true);

    enum Kind {
        WORD,
        /** One plain word in the quotes that the engine uses for names. */
        QUOTED_NAME,
        /** Anything else in quotes of any kind. */
        STRING,
        NUMBER,
        /** {@code $1} or {@code ?}. */
        PARAMETER,
        /** One character of punctuation or of an operator. */
        SYMBOL,
        /** A string or comment whose end is missing or uncertain. It takes the rest of the text. */
        UNCLOSED,
        /** A character that SQL does not use outside quotes, such as a typographic quote. */
        STRAY
    }

    /** Whether this is the given word or symbol, in any case. */
    boolean is(String expected) {
        return text.equalsIgnoreCase(expected);
    }

    String lowerCase() {
        return text.toLowerCase(Locale.ROOT);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    @Override
    public String toString() {
        return kind.name();
    }
}
