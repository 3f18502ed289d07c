package advisorylock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Text;
import advisorylock.storage.JsonObject;

/** An answer of the API: its text for {@code --json}, and its content, with every text made safe for a terminal. */
record ApiAnswer(String json, JsonObject root) {
    static ApiAnswer of(byte[] body) {
        return new ApiAnswer(new String(body, UTF_8), JsonObject.parse(body, Text::printable));
    }
}
