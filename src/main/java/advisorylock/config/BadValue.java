package advisorylock.config;

import java.util.List;

/** One value cannot be used. Each message says what to write instead, and repeats nothing that could be a secret. */
public final class BadValue extends RuntimeException {
    private final List<String> messages;

    BadValue(String message) {
        this(List.of(message));
    }

    BadValue(List<String> messages) {
        super(String.join(". ", messages), null, false, false);
        this.messages = List.copyOf(messages);
    }

    List<String> messages() {
        return messages;
    }
}
