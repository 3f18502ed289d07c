package advisorylock.config;

import advisorylock.config.Endpoint.TlsMode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a connection string asks of TLS, in any driver's words. Where its parameters differ, the strictest counts. */
final class TlsRequest {
    /** Names, values, and the mode that they ask for. ON asks for TLS and leaves the checks open. NONE asks nothing. */
    private static final String TABLE = """
            sslmode ssl                                  | disable disabled            | DISABLE
            sslmode ssl tls                              | prefer preferred allow      | PREFER
            sslmode ssl                                  | require required no-verify trust | REQUIRE
            sslmode ssl                                  | verify-ca                   | VERIFY_CA
            sslmode ssl                                  | verify-full verify-identity | VERIFY_FULL
            ssl useSSL tls                               | false no off 0              | DISABLE
            ssl useSSL requireSSL                        | true yes on 1               | ON
            ssl                                          | {"rejectUnauthorized":true} | VERIFY_FULL
            ssl                                          | {"rejectUnauthorized":false} | REQUIRE
            tls ssl_verify_identity                      | true yes on 1               | VERIFY_FULL
            tls                                          | skip-verify                 | REQUIRE
            verifyServerCertificate ssl_verify_cert      | true yes on 1               | VERIFY_CA
            verifyServerCertificate ssl_verify_cert      | false no off 0              | PREFER
            requireSSL ssl_verify_identity               | false no off 0              | NONE
            sslaccept                                    | strict                      | VERIFY_FULL
            sslaccept                                    | accept_invalid_certs        | REQUIRE
            sslnegotiation                               | direct                      | ON
            sslnegotiation                               | postgres                    | NONE
            gssencmode                                   | disable prefer allow        | NONE
            """;

    private static final Map<String, Map<String, String>> ASKS_BY_NAME_AND_VALUE = new HashMap<>();

    static {
        TABLE.lines().map(row -> row.split(" *\\| ")).forEach(row -> {
            for (String name : row[0].split(" ", -1)) {
                for (String value : row[1].split(" ", -1)) {
                    ASKS_BY_NAME_AND_VALUE
                            .computeIfAbsent(ValueParsers.normalized(name), absent -> new LinkedHashMap<>())
                            .put(value, row[2]);
                }
            }
        });
    }

    private @Nullable TlsMode strictest;
    private boolean turnedOn;

    static List<String> parameterNames() {
        return List.copyOf(ASKS_BY_NAME_AND_VALUE.keySet());
    }

    /** Gives an error if the value is not one that the parameter has. */
    Optional<String> add(String name, String value) {
        Map<String, String> asks = ASKS_BY_NAME_AND_VALUE.getOrDefault(ValueParsers.normalized(name), Map.of());
        String typed = ValueParsers.normalized(value).replace(" ", "");
        for (Map.Entry<String, String> ask : asks.entrySet()) {
            if (ValueParsers.normalized(ask.getKey()).equals(typed)) {
                switch (ask.getValue()) {
                    case "NONE" -> {}
                    case "ON" -> turnedOn = true;
                    default -> atLeast(TlsMode.valueOf(ask.getValue()));
                }
                return Optional.empty();
            }
        }
        return Optional.of(name + " must be one of " + String.join(", ", asks.keySet()));
    }

    void atLeast(TlsMode mode) {
        strictest = strictest == null || mode.compareTo(strictest) > 0 ? mode : strictest;
    }

    /** Empty if nothing was asked. */
    Optional<TlsMode> mode() {
        if (turnedOn) {
            atLeast(strictest == null || strictest == TlsMode.DISABLE ? TlsMode.VERIFY_FULL : TlsMode.REQUIRE);
        }
        return Optional.ofNullable(strictest);
    }
}
