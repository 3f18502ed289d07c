package advisorylock.rule;

/** A pattern in which only {@code *} is special. */
public final class Glob {
    public static final Glob ANY = new Glob("*");

    private final String pattern;
    private final String[] literals;

    public Glob(String pattern) {
        this.pattern = pattern;
        this.literals = pattern.split("\\*+", -1);
    }

    public boolean matches(String text) {
        if (isLiteral()) {
            return pattern.equals(text);
        }
        if (!text.startsWith(prefix()) || !text.endsWith(suffix())) {
            return false;
        }
        int at = prefix().length();
        for (int i = 1; i < literals.length - 1; i++) {
            at = text.indexOf(literals[i], at);
            if (at < 0) {
                return false;
            }
            at += literals[i].length();
        }
        return at <= text.length() - suffix().length();
    }

    /** Whether this matches all that the other does. Only a star can match the other's stars. */
    boolean covers(Glob other) {
        return matches(other.pattern);
    }

    boolean matchesEverything() {
        return literals.length == 2 && prefix().isEmpty() && suffix().isEmpty();
    }

    boolean isLiteral() {
        return literals.length == 1;
    }

    String prefix() {
        return literals[0];
    }

    String suffix() {
        return literals[literals.length - 1];
    }
}
