package advisorylock.config;

/** One value cannot be used. The message says what to write instead, and repeats nothing that could be a secret. */
public final class BadValue extends RuntimeException {
    BadValue(String message) {
        super(message, null, false, false);
    }
}
