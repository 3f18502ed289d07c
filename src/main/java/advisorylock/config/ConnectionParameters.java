package advisorylock.config;

import advisorylock.config.Endpoint.TlsMode;
import advisorylock.lock.Engine;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The allow-list of a connection string's parameters. Drivers have others that load code, read files or switch servers. */
final class ConnectionParameters {
    private static final int MAX_ERRORS = 20;

    /** A parameter inside another's value. A password could so become part of a name that messages repeat. */
    private static final Pattern MISPLACED = Pattern.compile("(?i)^password=|[&;?,\\s][\\w-]++=");

    /** What a parameter means, and its names. Letter case, hyphens and underscores do not matter. */
    enum Parameter {
        HOST("host"),
        PORT("port"),
        DATABASE("dbname database"),
        USER("user username"),
        PASSWORD("password"),
        CA_FILE("sslrootcert ssl-ca serverSslCert"),
        CERT_FILE("sslcert"),
        KEY_FILE("sslkey"),
        APPLICATION_NAME("ApplicationName"),
        CHANNEL_BINDING("channelBinding"),
        KEY_RETRIEVAL("allowPublicKeyRetrieval"),
        SERVER_KEY_FILE("serverRSAPublicKeyFile"),
        TLS(String.join(" ", TlsRequest.parameterNames())),

        /** Common in an application's string, and about things that the exporter decides for itself. */
        IGNORED("""
                connect_timeout socketTimeout loginTimeout timeout readTimeout writeTimeout tcp_user_timeout
                tcpKeepAlive keepalives keepalives_idle keepalives_interval keepalives_count
                charset collation encoding characterEncoding client_encoding useUnicode
                serverTimezone connectionTimeZone timezone parseTime loc zeroDateTimeBehavior
                schema currentSchema search_path pgbouncer supa pool connection_limit pool_timeout
                reconnect autoReconnect target_session_attrs targetServerType loadBalanceHosts
                prepareThreshold prepared_statements statement_cache_size cachePrepStmts useServerPrepStmts
                rewriteBatchedStatements reWriteBatchedInserts allowMultiQueries multiStatements interpolateParams
                allowNativePasswords fallback_application_name"""),

        /** Refused like any unknown one, but certainly no part of a password, so a message can always name them. */
        REFUSED("""
                options service passfile hostaddr socket unix_socket sslcrl sslpassword socketFactory sslfactory
                sslhostnameverifier authenticationPluginClassName loggerFile allowLoadLocalInfile allowAllFiles
                allowUrlInLocalInfile queryInterceptors autoDeserialize propertiesTransform wrapperPlugins""");

        private final String names;

        Parameter(String names) {
            this.names = names;
        }

        /** The first is the one that the driver takes. */
        List<String> names() {
            return List.of(names.split("\\s+"));
        }
    }

    private static final Map<String, Parameter> BY_NAME = new HashMap<>();

    static {
        Arrays.stream(Parameter.values())
                .forEach(parameter ->
                        parameter.names().forEach(name -> BY_NAME.put(ValueParsers.normalized(name), parameter)));
    }

    private final Set<Parameter> forOtherEngine;
    private final Map<Parameter, String> values = new EnumMap<>(Parameter.class);
    private final TlsRequest tls = new TlsRequest();
    private final Set<String> errors = new LinkedHashSet<>();
    private @Nullable Parameter lastUsed;

    ConnectionParameters(Engine engine) {
        forOtherEngine = forDriver(engine == Engine.POSTGRESQL ? Engine.MYSQL : Engine.POSTGRESQL);
    }

    /** The only parameters that are passed on. */
    static Set<Parameter> forDriver(Engine engine) {
        return engine == Engine.POSTGRESQL
                ? Set.of(Parameter.APPLICATION_NAME, Parameter.CHANNEL_BINDING)
                : Set.of(Parameter.KEY_RETRIEVAL, Parameter.SERVER_KEY_FILE);
    }

    static boolean isKnown(String name) {
        return BY_NAME.containsKey(ValueParsers.normalized(name));
    }

    /** An unknown name is not repeated where it may be the rest of a password. */
    void add(String name, String value, boolean mayBePartOfLogin) {
        Parameter parameter = BY_NAME.get(ValueParsers.normalized(name));
        if (parameter == null
                && (mayBePartOfLogin || lastUsed == Parameter.PASSWORD || !name.matches("[\\w-]{1,64}"))) {
            error(
                    "a parameter is not supported; remove it or, if it is part of the password, write & as %26 and ? as %3F (in name=value pairs, put the password in single quotes)");
        } else if (parameter == null || parameter == Parameter.REFUSED || forOtherEngine.contains(parameter)) {
            error("the parameter " + name.strip() + " is not supported; remove it");
        } else if (parameter == Parameter.IGNORED) {
            // A request for TLS must not be lost inside a value that nobody reads.
            isMisplaced(value);
        } else if (parameter == Parameter.TLS) {
            lastUsed = parameter;
            tls.add(name.strip(), value).ifPresent(this::error);
        } else {
            lastUsed = parameter;
            set(parameter, value);
        }
    }

    void set(Parameter parameter, String value) {
        if (value.isEmpty() || (parameter != Parameter.PASSWORD && isMisplaced(value))) {
            return;
        }
        if (parameter == Parameter.CA_FILE && value.equals("system")) {
            // libpq's word for the system's trust store, with which it too verifies in full.
            tls.atLeast(TlsMode.VERIFY_FULL);
        } else if (!values.computeIfAbsent(parameter, absent -> value).equals(value)) {
            error(parameter.names().get(0) + " is given twice, differently; keep one");
        }
    }

    private boolean isMisplaced(String value) {
        boolean misplaced = MISPLACED.matcher(value).find();
        if (misplaced) {
            error(
                    "one parameter runs into another. In a URL they start at one ? and are joined by &, as in /postgres?user=me&sslmode=require; name=value pairs have spaces between them");
        }
        return misplaced;
    }

    void error(String message) {
        if (errors.size() < MAX_ERRORS) {
            errors.add(message);
        }
    }

    void throwIfInvalid() {
        if (!errors.isEmpty()) {
            throw new BadValue(List.copyOf(errors));
        }
    }

    Map<Parameter, String> values() {
        return Map.copyOf(values);
    }

    Optional<TlsMode> tlsMode() {
        return tls.mode();
    }
}
