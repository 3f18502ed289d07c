package advisorylock.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.config.Endpoint;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import advisorylock.source.EngineDriver;
import advisorylock.source.ErrorClassifier;
import advisorylock.source.LockReader;
import java.net.URLEncoder;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Connects to PostgreSQL, and explains its errors. */
public final class PostgresDriver implements EngineDriver {
    static final String OUT_OF_SHARED_MEMORY = "53200";

    @Override
    public Driver jdbcDriver() {
        return new org.postgresql.Driver();
    }

    @Override
    public String url(Endpoint endpoint) {
        return "jdbc:postgresql://" + endpoint.address() + "/" + URLEncoder.encode(endpoint.database(), UTF_8);
    }

    @Override
    public Properties properties(Endpoint endpoint) {
        Properties properties = new Properties();
        properties.setProperty("socketFactory", PostgresSockets.class.getName());
        properties.setProperty("sslfactory", PostgresSockets.class.getName());

        // Our own socket verifies the certificate.
        String mode = switch (endpoint.tlsMode()) {
            case DISABLE -> "disable";
            case PREFER -> "prefer";
            case REQUIRE, VERIFY_CA, VERIFY_FULL -> "require";
        };
        properties.setProperty("sslmode", mode);
        properties.setProperty("sslResponseTimeout", "0");
        properties.setProperty("gssEncMode", "disable");
        properties.setProperty("ApplicationName", "advisory-lock-exporter");
        // Sends the name when logging in, instead of in a SET that a pooler would pass on to its other clients.
        properties.setProperty("assumeMinServerVersion", "10");
        properties.setProperty("prepareThreshold", "0");
        properties.setProperty("tcpKeepAlive", "true");
        return properties;
    }

    @Override
    public LockReader newReader(Clock clock, @Nullable LockReader previous) {
        return new PostgresReader(clock, (PostgresReader) previous);
    }

    /** The driver starts a thread in a static initialiser. If the system refused it later, no login would ever work. */
    public static void startDriverThread() {
        try {
            Class.forName("org.postgresql.util.LazyCleanerImpl");
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    static Problem lockTableFull() {
        return new Problem(
                Reason.LOCK_TABLE_FULL,
                "the lock table is full (out of shared memory), so writes and new connections fail",
                "End the session that holds the most locks. If they are all needed, raise max_locks_per_transaction.");
    }

    @Override
    public @Nullable Problem explain(SQLException error, Endpoint endpoint) {
        String state = String.valueOf(error.getSQLState());
        String message = String.valueOf(error.getMessage());
        return switch (state) {
            case OUT_OF_SHARED_MEMORY -> lockTableFull();
            case "57014" -> ErrorClassifier.timeout("the sample took longer than sampling.timeout");
            case "57P01", "57P02", "57P03", "53300" -> ErrorClassifier.connect(message);
            case "3D000" ->
                new Problem(
                        Reason.CONNECT,
                        message,
                        "Name an existing database in url. Any will do: locks in all of them are seen.");
            case "42501" -> GrantAdvice.denied(message, endpoint);
            case "28000", "28P01" -> {
                boolean plainRefused = endpoint.tlsMode() == Endpoint.TlsMode.DISABLE
                        && (message.contains("no encryption") || message.contains("SSL off"));
                yield plainRefused
                        ? ErrorClassifier.serverRequiresTls(message)
                        : message.contains("client certificate")
                                ? new Problem(Reason.TLS, message, "Set tls.cert-file and tls.key-file.")
                                : ErrorClassifier.auth(message);
            }
            case "08004", "08P01" -> refusal(message);
            default -> null;
        };
    }

    /** The driver's own refusals, and PgBouncer's, differ only in their words. */
    private static @Nullable Problem refusal(String message) {
        if (message.contains("does not support SSL")) {
            return ErrorClassifier.serverWithoutTls();
        }
        if (message.contains("SSL required")) {
            return ErrorClassifier.serverRequiresTls(message);
        }
        if (Stream.of("setting up the SSL connection", "authentication type", "Protocol error")
                .anyMatch(message::contains)) {
            return ErrorClassifier.connect("what answers on this port does not speak as PostgreSQL does");
        }
        return Stream.of("authentication", "password", "no such user").anyMatch(message::contains)
                ? ErrorClassifier.auth(message)
                : null;
    }
}
