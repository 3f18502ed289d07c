package advisorylock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

/** An answer of the API: its text for {@code --json}, and its content for everything else. */
record ApiAnswer(String json, ApiObject root) {
    static ApiAnswer of(byte[] body) {
        return new ApiAnswer(new String(body, UTF_8), ApiObject.parse(body));
    }
}
