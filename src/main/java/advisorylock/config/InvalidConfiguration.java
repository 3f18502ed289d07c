package advisorylock.config;

import java.util.List;

/** Everything that is wrong with a configuration, each as {@code FILE:LINE: message}. */
public final class InvalidConfiguration extends Exception {
    private final List<String> errors;

    public InvalidConfiguration(List<String> errors) {
        super(String.join("\n", errors), null, false, false);
        this.errors = List.copyOf(errors);
    }

    public InvalidConfiguration(String error) {
        this(List.of(error));
    }

    public List<String> errors() {
        return errors;
    }
}
