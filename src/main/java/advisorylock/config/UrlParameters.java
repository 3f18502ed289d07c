package advisorylock.config;

import advisorylock.config.Endpoint.TlsMode;
import advisorylock.lock.Engine;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The allow-list of URL parameters. Drivers have others that load classes, read files or switch servers. */
final class UrlParameters {
    private static final String TLS_SWITCH = "ssl";

    private static final Map<String, String> COMMON = Map.of(
            "user", DatabaseUrl.USER,
            "password", DatabaseUrl.PASSWORD,
            "sslmode", DatabaseUrl.TLS_MODE,
            "sslrootcert", DatabaseUrl.CA_FILE,
            "sslca", DatabaseUrl.CA_FILE,
            "sslcert", DatabaseUrl.CERT_FILE,
            "sslkey", DatabaseUrl.KEY_FILE,
            "ssl", TLS_SWITCH,
            "usessl", TLS_SWITCH);
    private static final Map<String, String> POSTGRES =
            Map.of("applicationname", "ApplicationName", "channelbinding", "channelBinding");
    private static final Map<String, String> MYSQL = Map.of(
            "allowpublickeyretrieval", "allowPublicKeyRetrieval", "serverrsapublickeyfile", "serverRSAPublicKeyFile");

    /** Common in an application's URL, and about things that the exporter decides for itself. */
    private static final Set<String> WITHOUT_EFFECT = Set.of(
            "connecttimeout",
            "sockettimeout",
            "tcpkeepalive",
            "charset",
            "characterencoding",
            "clientencoding",
            "useunicode",
            "servertimezone",
            "connectiontimezone");

    /** Refused like any other, but certainly no part of a password, so a message can always name them. */
    private static final Set<String> REFUSED = Set.of(
            "options",
            "service",
            "host",
            "port",
            "targetservertype",
            "targetsessionattrs",
            "loadbalancehosts",
            "currentschema",
            "socketfactory",
            "sslfactory",
            "sslhostnameverifier",
            "authenticationpluginclassname",
            "loggerfile",
            "autoreconnect",
            "allowloadlocalinfile",
            "allowurlinlocalinfile",
            "allowmultiqueries",
            "queryinterceptors",
            "autodeserialize",
            "propertiestransform");

    private final Map<String, String> forEngine;
    private final Map<String, String> values = new HashMap<>();

    UrlParameters(Engine engine) {
        forEngine = engine == Engine.POSTGRESQL ? POSTGRES : MYSQL;
    }

    static boolean isKnown(String name) {
        String plain = ValueParsers.normalized(name);
        return Stream.of(COMMON.keySet(), POSTGRES.keySet(), MYSQL.keySet(), WITHOUT_EFFECT, REFUSED)
                .anyMatch(names -> names.contains(plain));
    }

    void addQuery(String query) {
        boolean afterPassword = false;
        for (String pair : query.split("&", -1)) {
            String[] nameAndValue = pair.split("=", 2);
            String name = nameAndValue[0];
            String plain = ValueParsers.normalized(name);
            String canonical = COMMON.getOrDefault(plain, forEngine.get(plain));
            if (canonical != null) {
                if (nameAndValue.length > 1 && !canonical.equals(DatabaseUrl.PASSWORD)) {
                    DatabaseUrl.refuseSpiltParameter(nameAndValue[1]);
                }
                add(canonical, nameAndValue.length > 1 ? DatabaseUrl.decode(nameAndValue[1]) : "true");
                afterPassword = canonical.equals(DatabaseUrl.PASSWORD);
            } else if (!pair.isEmpty() && !WITHOUT_EFFECT.contains(plain)) {
                boolean safeToName =
                        isKnown(name) || (!afterPassword && name.matches("[\\w-]{1,64}") && !query.contains("@"));
                throw new BadValue(
                        safeToName
                                ? "the parameter " + name + " is not supported; remove it"
                                : "a parameter is not supported; remove it or, if it is part of the password, write & as %26 and ? as %3F");
            }
        }
    }

    void add(String name, String text) {
        String value = name.equals(DatabaseUrl.TLS_MODE) ? tlsMode(text).name() : text;
        if (!value.isEmpty() && !values.computeIfAbsent(name, absent -> value).equals(value)) {
            throw new BadValue(name + " is given twice, differently; keep one");
        }
    }

    Map<String, String> values() {
        Map<String, String> result = new HashMap<>(values);
        String tlsSwitch = result.remove(TLS_SWITCH);
        if (tlsSwitch != null) {
            result.putIfAbsent(
                    DatabaseUrl.TLS_MODE,
                    (ValueParsers.trueOrFalse(tlsSwitch) ? TlsMode.VERIFY_FULL : TlsMode.DISABLE).name());
        }
        // libpq's word for the system's trust store, with which it too verifies in full.
        if (result.remove(DatabaseUrl.CA_FILE, "system")) {
            result.replace(DatabaseUrl.TLS_MODE, TlsMode.REQUIRE.name(), TlsMode.VERIFY_FULL.name());
        }
        return Map.copyOf(result);
    }

    private static TlsMode tlsMode(String text) {
        return switch (ValueParsers.normalized(text)) {
            case "disable", "disabled" -> TlsMode.DISABLE;
            case "allow", "prefer", "preferred" -> TlsMode.PREFER;
            case "require", "required", "trust" -> TlsMode.REQUIRE;
            case "verifyca" -> TlsMode.VERIFY_CA;
            case "verifyfull", "verifyidentity" -> TlsMode.VERIFY_FULL;
            default -> throw new BadValue("sslmode must be disable, prefer, require, verify-ca or verify-full");
        };
    }
}
