package advisorylock.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A password or token, given outright or in a file. Its text shows only through {@link #reveal}. */
public record Secret(String inline, @Nullable Path file) {
    static final Secret NONE = new Secret("", null);

    static Secret of(String text) {
        return new Secret(text, null);
    }

    /** Reads the file anew, without its line end. Throws {@link BadValue} if that fails. */
    public String reveal() {
        if (file == null) {
            return inline;
        }
        String text = TextFile.read(file);
        int end = text.length();
        while (end > 0 && (text.charAt(end - 1) == '\n' || text.charAt(end - 1) == '\r')) {
            end--;
        }
        return text.substring(0, end);
    }

    /** For a bearer token, which HTTP cannot carry with spaces around it, and which must not be empty. */
    public String revealToken() {
        String token = reveal().strip();
        if (token.isEmpty() || token.lines().count() > 1) {
            throw new BadValue(file + " must hold the token, on one line");
        }
        return token;
    }

    @Override
    public String toString() {
        return "(secret)";
    }
}
