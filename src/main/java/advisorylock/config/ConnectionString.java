package advisorylock.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import advisorylock.config.ConnectionParameters.Parameter;
import advisorylock.config.Endpoint.TlsMode;
import advisorylock.lock.Engine;
import java.net.URLDecoder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL, a libpq keyword string or a Go DSN. Each form is only split here, and {@link ConnectionParameters} judges the
 * parts. No message repeats any part that a mistyped password could have run into.
 */
record ConnectionString(
        Engine engine, List<Address> hosts, Map<Parameter, String> parameters, Optional<TlsMode> tlsMode) {
    private static final int MAX_CHARACTERS = 300_000;
    private static final Map<String, Engine> SCHEMES = Map.of(
            "postgres", Engine.POSTGRESQL,
            "postgresql", Engine.POSTGRESQL,
            "postgis", Engine.POSTGRESQL,
            "pgsql", Engine.POSTGRESQL,
            "mysql", Engine.MYSQL,
            "mysql2", Engine.MYSQL,
            "trilogy", Engine.MYSQL,
            "mariadb", Engine.MARIADB);
    private static final Pattern SCHEME = Pattern.compile(
            "(?i)(?:jdbc:(?:aws-wrapper:)?)?(" + String.join("|", SCHEMES.keySet()) + ")(?:\\+\\w{1,30})?://");
    private static final Pattern KEYWORD =
            Pattern.compile("(?s)\\s*+(\\w++)\\s*+=\\s*+(?:'((?:[^'\\\\]|\\\\.)*+)'|(?!')((?:[^\\s\\\\]|\\\\.)*+))");
    private static final Pattern GO_ADDRESS = Pattern.compile("(?:^|@)(tcp[46]?|unix|)\\(([^()=]*+)\\)(?=[/?]|$)");
    private static final Pattern QUERY_NAME = Pattern.compile("[?&]([\\w-]++)=");
    private static final Pattern ESCAPES = Pattern.compile("(?:[^%]|%\\p{XDigit}{2})*+");

    /** A second login before the last "@", which would otherwise be read as part of the first one's password. */
    private static final Pattern SECOND_LOGIN =
            Pattern.compile("@[\\w.:\\[\\]-]++(?:/[^,@]*+)?,\\s*+[\\w.%-]++(?::|$)");

    private static final Pattern IN_PLACE_OF_A_PATH =
            Pattern.compile("^\\W?[\\w:+-]{2,40}:/|@tcp\\(|@\\(|\\bpassword=");

    private static final String SEVERAL =
            "this is several connection strings; for one cluster, list the hosts in one URL, as in postgresql://user:password@a,b/postgres, and for several clusters use a configuration file (in a password, write , as %2C and @ as %40)";
    private static final String NO_SOCKETS = "Unix sockets are not supported; give a host and a TCP port";

    /** For text that should have been a path, and must not be repeated in a message. */
    static boolean looksLikeOne(String text) {
        return IN_PLACE_OF_A_PATH.matcher(text).find();
    }

    /** The default scheme, unless it is empty, is put before text that has none. */
    static ConnectionString parse(String typed, String defaultScheme) {
        String text = typed.strip();
        if (text.length() > MAX_CHARACTERS) {
            throw new BadValue("this is longer than the limit of " + MAX_CHARACTERS + " characters");
        }
        if (!text.isEmpty() && "\"'`‘“".indexOf(text.charAt(0)) >= 0) {
            throw new BadValue(
                    "the value starts with a quotation mark; remove the quotes around it (docker --env-file and Secrets keep them)");
        }
        Matcher scheme = SCHEME.matcher(text);
        if (scheme.lookingAt()) {
            return url(
                    SCHEMES.getOrDefault(scheme.group(1).toLowerCase(Locale.ROOT), Engine.POSTGRESQL),
                    text.substring(scheme.end()),
                    true);
        }
        if (!defaultScheme.isEmpty()) {
            return parse(defaultScheme + text, "");
        }
        if (KEYWORD.matcher(text).lookingAt()) {
            return keywords(text);
        }
        if (GO_ADDRESS.matcher(text).find()) {
            return url(Engine.MYSQL, text, false);
        }
        throw new BadValue(
                "write a URL that starts with postgresql://, mysql:// or mariadb://, such as \"postgresql://db.example.com:5432/postgres\"");
    }

    /** Takes what follows the scheme. A Go DSN has the same shape, with its host in brackets and its login not encoded. */
    private static ConnectionString url(Engine engine, String text, boolean loginIsEncoded) {
        int at = text.lastIndexOf('@', startOfQuery(text));
        String login = text.substring(0, Math.max(at, 0));
        if (SCHEME.matcher(text).find()
                || text.lines().count() > 1
                || SECOND_LOGIN.matcher(login).find()
                || GO_ADDRESS.matcher(text).results().count() > 1) {
            throw new BadValue(SEVERAL);
        }
        ConnectionParameters parameters = new ConnectionParameters(engine);
        String[] userAndPassword = login.split(":", 2);
        for (int i = 0; i < userAndPassword.length; i++) {
            parameters.set(
                    i == 0 ? Parameter.USER : Parameter.PASSWORD,
                    loginIsEncoded ? decode(userAndPassword[i]) : userAndPassword[i]);
        }
        String rest = text.substring(at + 1);
        Matcher goAddress = GO_ADDRESS.matcher(rest);
        if (goAddress.lookingAt()) {
            if (goAddress.group(1).equals("unix")) {
                throw new BadValue(NO_SOCKETS);
            }
            rest = goAddress.group(2) + rest.substring(goAddress.end());
        }
        String[] locationAndQuery = rest.split("\\?", 2);
        String[] hostsAndPath = locationAndQuery[0].split("/", 2);
        parameters.set(Parameter.HOST, decode(hostsAndPath[0]));
        parameters.set(Parameter.DATABASE, hostsAndPath.length > 1 ? decode(hostsAndPath[1]) : "");
        String query = locationAndQuery.length > 1 ? locationAndQuery[1] : "";
        boolean mayHoldLogin = query.contains("@");
        for (String pair : query.split("&", -1)) {
            String[] nameAndValue = pair.split("=", 2);
            if (!pair.isEmpty()) {
                parameters.add(
                        nameAndValue[0], nameAndValue.length > 1 ? decode(nameAndValue[1]) : "true", mayHoldLogin);
            }
        }
        return of(engine, parameters);
    }

    /** A raw password may contain "?" and "@", and so may a parameter's value. A known name settles which it is. */
    private static int startOfQuery(String text) {
        return QUERY_NAME
                .matcher(text)
                .results()
                .filter(name -> ConnectionParameters.isKnown(name.group(1)))
                .findFirst()
                .map(name -> name.start())
                .orElse(text.length());
    }

    private static ConnectionString keywords(String text) {
        ConnectionParameters parameters = new ConnectionParameters(Engine.POSTGRESQL);
        Matcher pair = KEYWORD.matcher(text);
        for (int at = 0; at < text.length(); at = pair.end()) {
            if (!pair.region(at, text.length()).lookingAt()) {
                parameters.error(
                        "write name=value pairs with spaces between them, and put a value that has spaces in single quotes");
                break;
            }
            String unquoted = requireNonNullElse(pair.group(3), "");
            if (unquoted.contains(",host=") || SCHEME.matcher(unquoted).find()) {
                throw new BadValue(SEVERAL);
            }
            parameters.add(
                    pair.group(1), requireNonNullElse(pair.group(2), unquoted).replaceAll("(?s)\\\\(.)", "$1"), false);
        }
        return of(Engine.POSTGRESQL, parameters);
    }

    private static ConnectionString of(Engine engine, ConnectionParameters parameters) {
        List<Address> hosts = hosts(engine, parameters);
        parameters.throwIfInvalid();
        return new ConnectionString(engine, hosts, parameters.values(), parameters.tlsMode());
    }

    /** As in libpq, {@code port} is one port for all hosts, or one for each. */
    private static List<Address> hosts(Engine engine, ConnectionParameters parameters) {
        Map<Parameter, String> values = parameters.values();
        String[] names = values.getOrDefault(Parameter.HOST, "").split(",", -1);
        String[] ports = values.getOrDefault(Parameter.PORT, engine == Engine.POSTGRESQL ? "5432" : "3306")
                .split(",", -1);
        if (ports.length != 1 && ports.length != names.length) {
            parameters.error("give one port, or one for each host");
            return List.of();
        }
        Set<Address> hosts = new LinkedHashSet<>();
        for (int i = 0; i < names.length; i++) {
            String name = names[i].strip();
            String port = ports[ports.length == 1 ? 0 : i].strip();
            boolean isBareIpv6 =
                    !name.startsWith("[") && name.indexOf(':') != name.lastIndexOf(':') && name.contains("::");
            Optional<Address> host = Address.parse(
                            isBareIpv6 ? "[" + name + "]" : name,
                            port.matches("\\d{1,5}") ? Integer.parseInt(port) : -1)
                    .filter(address -> !address.host().isEmpty() && address.port() > 0);
            if (name.isEmpty() || name.startsWith("/")) {
                parameters.error("host " + (i + 1) + " is missing, or is a path. " + NO_SOCKETS);
            } else if (host.isEmpty()) {
                parameters.error(
                        "host " + (i + 1) + " is not host, host:port or [IPv6]:port with a port from 1 to 65535");
            } else if (!hosts.add(host.get())) {
                parameters.error("host " + (i + 1) + " repeats an earlier one; list each member once");
            }
        }
        return List.copyOf(hosts);
    }

    /** A "%" that starts no escape shows that the text was never encoded. A "+" is itself, as for libpq. */
    private static String decode(String text) {
        return ESCAPES.matcher(text).matches() ? URLDecoder.decode(text.replace("+", "%2B"), UTF_8) : text;
    }

    Optional<String> get(Parameter parameter) {
        return Optional.ofNullable(parameters.get(parameter));
    }

    @Override
    public String toString() {
        return engine + " " + hosts;
    }
}
