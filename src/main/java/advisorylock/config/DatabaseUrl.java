package advisorylock.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.config.Endpoint.TlsMode;
import advisorylock.lock.Engine;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A database URL as people have it. No message repeats any part that a mistyped password could have spilt into.
 *
 * @param parameters by their canonical names
 */
record DatabaseUrl(Engine engine, List<Address> hosts, String database, Map<String, String> parameters) {
    static final String USER = "user";
    static final String PASSWORD = "password";
    static final String TLS_MODE = "sslmode";
    static final String CA_FILE = "sslrootcert";
    static final String CERT_FILE = "sslcert";
    static final String KEY_FILE = "sslkey";

    private static final Pattern SCHEME = Pattern.compile("(?i)(?:jdbc:)?(postgres|postgresql|mysql|mariadb)://");
    private static final Pattern PARAMETER = Pattern.compile("[?&]([\\w-]++)=");
    private static final Pattern SPILT_PARAMETER = Pattern.compile("(?i)^password=|[&;?,\\s][\\w-]++=");
    private static final Pattern ESCAPES = Pattern.compile("(?:[^%]|%\\p{XDigit}{2})*+");

    static DatabaseUrl parse(String text) {
        String url = text.strip();
        Matcher scheme = SCHEME.matcher(url);
        if (!scheme.lookingAt()) {
            throw new BadValue(
                    "write a URL that starts with postgresql://, mysql:// or mariadb://, such as \"postgresql://db.example.com:5432/postgres\"");
        }
        String name = scheme.group(1).toUpperCase(Locale.ROOT);
        Engine engine = name.startsWith("POSTGRES") ? Engine.POSTGRESQL : Engine.valueOf(name);
        String rest = url.substring(scheme.end());

        UrlParameters parameters = new UrlParameters(engine);
        int at = rest.lastIndexOf('@', firstKnownParameter(rest));
        if (at >= 0) {
            String[] credentials = rest.substring(0, at).split(":", 2);
            for (int i = 0; i < credentials.length; i++) {
                parameters.add(i == 0 ? USER : PASSWORD, decode(credentials[i]));
            }
        }
        String[] locationAndQuery = rest.substring(at + 1).split("\\?", 2);
        String[] hostsAndPath = locationAndQuery[0].split("/", 2);
        if (hostsAndPath.length > 1) {
            refuseSpiltParameter(hostsAndPath[1]);
        }
        List<Address> hosts = hosts(hostsAndPath[0], engine == Engine.POSTGRESQL ? 5432 : 3306);
        if (locationAndQuery.length > 1) {
            parameters.addQuery(locationAndQuery[1]);
        }
        return new DatabaseUrl(
                engine, hosts, hostsAndPath.length > 1 ? decode(hostsAndPath[1]) : "", parameters.values());
    }

    /** A raw password may contain "?" and "@", and so may a parameter's value. A known name settles which it is. */
    private static int firstKnownParameter(String rest) {
        Matcher parameter = PARAMETER.matcher(rest);
        while (parameter.find()) {
            if (UrlParameters.isKnown(parameter.group(1))) {
                return parameter.start();
            }
        }
        return rest.length();
    }

    private static List<Address> hosts(String list, int defaultPort) {
        Set<Address> hosts = new LinkedHashSet<>();
        for (String entry : list.split(",", -1)) {
            Address host = Address.parse(entry.strip(), defaultPort)
                    .filter(address -> !address.host().isEmpty() && address.port() > 0)
                    .orElseThrow(
                            () -> new BadValue(
                                    "host " + (hosts.size() + 1)
                                            + " is not host, host:port or [IPv6]:port with a port from 1 to 65535 (Unix sockets are not supported)"));
            if (!hosts.add(host)) {
                throw new BadValue("host " + (hosts.size() + 1) + " repeats an earlier one; list each member once");
            }
        }
        return List.copyOf(hosts);
    }

    /** Otherwise a password could become part of a database's or a file's name, which errors repeat. */
    static void refuseSpiltParameter(String text) {
        if (SPILT_PARAMETER.matcher(text).find()) {
            throw new BadValue(
                    "parameters start at one ? and are joined by &, as in /postgres?user=me&sslmode=require");
        }
    }

    /** A "%" that starts no escape shows that the text was never encoded. A "+" is itself, as for libpq. */
    static String decode(String text) {
        return ESCAPES.matcher(text).matches() ? URLDecoder.decode(text.replace("+", "%2B"), UTF_8) : text;
    }

    Optional<String> parameter(String name) {
        return Optional.ofNullable(parameters.get(name));
    }

    Optional<TlsMode> tlsMode() {
        return parameter(TLS_MODE).map(TlsMode::valueOf);
    }

    Map<String, String> driverOptions() {
        Map<String, String> options = new HashMap<>(parameters);
        options.keySet().removeAll(Set.of(USER, PASSWORD, TLS_MODE, CA_FILE, CERT_FILE, KEY_FILE));
        return Map.copyOf(options);
    }

    @Override
    public String toString() {
        return engine + " " + hosts;
    }
}
