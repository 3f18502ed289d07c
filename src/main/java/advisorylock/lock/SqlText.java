package advisorylock.lock;

/** Text that may contain SQL literals. Printing it by accident is harmless: {@link #toString} masks them. */
public final class SqlText {
    public static final SqlText NONE = new SqlText("", Engine.POSTGRESQL);

    private final String raw;
    private final Engine dialect;

    public SqlText(String raw, Engine dialect) {
        this.raw = raw;
        this.dialect = dialect;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof SqlText text && raw.equals(text.raw) && dialect == text.dialect;
    }

    @Override
    public int hashCode() {
        return raw.hashCode();
    }

    public boolean isEmpty() {
        return raw.isEmpty();
    }

    /** With its literals, so never for a log, an error, a metric or the API. */
    public String unmasked() {
        return raw;
    }

    /** On one line, without comments, and with "?" for each literal. */
    @Override
    public String toString() {
        return new LiteralMasker(raw, dialect).mask();
    }
}
