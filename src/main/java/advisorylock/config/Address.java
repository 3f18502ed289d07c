package advisorylock.config;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host, which is empty for every interface, and a port. */
public record Address(String host, int port) {
    private static final Pattern HOST_AND_PORT =
            Pattern.compile("(?:\\[([0-9A-Fa-f.]*:[0-9A-Fa-f:.]*)]|([\\w.-]{0,253}))(?::(\\d{1,5}))?");
    private static final Pattern LOOPBACK = Pattern.compile("localhost\\.?|127(\\.\\d{1,3}){3}|(0*:){2,7}0*1");
    static final int MAX_PORT = 65535;

    /** Takes {@code host:port}, {@code :port} or a bare port. Port 0 is any free one. */
    public static Address toListenOn(String text) {
        String stripped = text.strip();
        return parse(stripped.matches("\\d+") ? ":" + stripped : stripped, -1)
                .orElseThrow(() -> new BadValue(
                        "write a port, or an address and a port, such as \":10187\" or \"127.0.0.1:10187\""));
    }

    static Optional<Address> parse(String text, int defaultPort) {
        Matcher parts = HOST_AND_PORT.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String host = requireNonNullElse(parts.group(1), parts.group(2)).toLowerCase(Locale.ROOT);
        int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
        return port < 0 || port > MAX_PORT ? Optional.empty() : Optional.of(new Address(host, port));
    }

    /** Judged by the text alone: what a name resolves to can change. */
    boolean isLoopback() {
        return LOOPBACK.matcher(host).matches();
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
