package advisorylock.lock;

import org.jspecify.annotations.Nullable;

/** Text that may contain SQL literals. Printing it by accident is harmless: {@link #toString} masks them. */
public final class SqlText {
    public static final SqlText NONE = new SqlText("", Engine.POSTGRESQL);

    /** Ends a text that is not whole. MySQL adds it by itself; whoever else cuts a statement must add it. */
    public static final String CUT_MARK = "...";

    private final String raw;
    private final Engine engine;

    /** Kept, since a listing shows one holder's statement with each of its keys. */
    private @Nullable String masked;

    public SqlText(String raw, Engine engine) {
        this.raw = raw;
        this.engine = engine;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof SqlText text && raw.equals(text.raw) && engine == text.engine;
    }

    @Override
    public int hashCode() {
        return raw.hashCode();
    }

    public boolean isEmpty() {
        return raw.isEmpty();
    }

    Engine engine() {
        return engine;
    }

    boolean isCutOff() {
        return raw.endsWith(CUT_MARK);
    }

    /** With its literals, so never for a log, an error, a metric or the API. */
    public String unmasked() {
        return raw;
    }

    /**
     * On one line, without comments, with "?" for whatever could be a value, and with "..." in place of any part that
     * cannot be shown safely. Masking the result again does not change it.
     */
    @Override
    public String toString() {
        String text = masked;
        if (text == null) {
            text = LiteralMasker.mask(this);
            masked = text;
        }
        return text;
    }
}
