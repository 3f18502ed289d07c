package advisorylock.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.config.Endpoint;
import advisorylock.config.Settings;
import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.rule.Rules;
import advisorylock.source.Dialect;
import advisorylock.source.Failures;
import advisorylock.source.SampleFailure;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Connects to PostgreSQL, and samples it in one round trip while nothing unusual is going on. */
public final class PostgresDialect implements Dialect {
    private static final int OLDEST_VERSION = 13;
    private static final String OUT_OF_SHARED_MEMORY = "53200";

    private final Names names = new Names();
    private @Nullable LockQuery query;

    @Override
    public Driver driver() {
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
        // The wire does the verifying.
        properties.setProperty(
                "sslmode",
                switch (endpoint.tlsMode()) {
                    case DISABLE -> "disable";
                    case PREFER -> "prefer";
                    case REQUIRE, VERIFY_CA, VERIFY_FULL -> "require";
                });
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
    public Sample sample(Connection connection, boolean fresh, Settings.Sampling settings, Rules rules)
            throws SQLException, SampleFailure {
        Queries queries = new Queries(connection, Dialect.serverTimeoutMillis(settings));
        String version = connection.unwrap(PGConnection.class).getParameterStatus("server_version");
        version = String.valueOf(version).split(" ", 2)[0];
        int major = connection.getMetaData().getDatabaseMajorVersion();
        if (major < OLDEST_VERSION) {
            throw new SampleFailure(List.of(Failures.unsupported(version, "PostgreSQL " + OLDEST_VERSION)), null);
        }
        if (fresh || query == null || !query.suits(settings)) {
            query = new LockQuery(major, settings);
        }
        List<Problem> problems = new ArrayList<>();
        Snapshot snapshot;
        try {
            snapshot = query.run(connection);
        } catch (SQLException e) {
            noteIfTableFull(e, problems);
            snapshot = query.runWithoutActivity(connection);
        }
        Surroundings surroundings = new Surroundings();
        try {
            if (problems.isEmpty()) {
                surroundings.read(queries, snapshot);
                if (fresh || names.lacksAnyOf(snapshot) || snapshot.holds() > snapshot.capacity()) {
                    // This locks shared catalogues, so it is also the test of whether the lock table is full.
                    names.refresh(queries, snapshot);
                }
            }
        } catch (SQLException e) {
            noteIfTableFull(e, problems);
        }
        surroundings
                .roleWithoutStatistics()
                .map(PostgresStatements::missingStatistics)
                .ifPresent(problems::add);
        if (snapshot.isTruncated()) {
            problems.add(Problem.truncated(settings.maxLocks()));
        }
        return new SampleBuilder(snapshot, surroundings, names).build(version, problems);
    }

    private static void noteIfTableFull(SQLException error, List<Problem> problems) throws SQLException {
        if (!OUT_OF_SHARED_MEMORY.equals(error.getSQLState())) {
            throw error;
        }
        problems.add(lockTableFull());
    }

    private static Problem lockTableFull() {
        return new Problem(
                Reason.LOCK_TABLE_FULL,
                "the lock table is full (out of shared memory), so writes and new connections fail",
                "End the session that holds the most locks. If they are all needed, raise max_locks_per_transaction.");
    }

    @Override
    public Optional<Problem> explain(SQLException error, Endpoint endpoint) {
        String state = String.valueOf(error.getSQLState());
        String message = String.valueOf(error.getMessage());
        return Optional.ofNullable(
                switch (state) {
                    case OUT_OF_SHARED_MEMORY -> lockTableFull();
                    case "57014" -> Failures.timeout("the sample took longer than sampling.timeout");
                    case "57P01", "57P02", "57P03", "53300" -> Failures.connect(message);
                    case "3D000" ->
                        new Problem(
                                Reason.CONNECT,
                                message,
                                "Name an existing database in url. Any will do: locks in all of them are seen.");
                    case "42501" -> PostgresStatements.denied(message, endpoint);
                    case "28000", "28P01" -> {
                        boolean plainRefused = endpoint.tlsMode() == Endpoint.TlsMode.DISABLE
                                && (message.contains("no encryption") || message.contains("SSL off"));
                        yield plainRefused
                                ? Failures.serverRequiresTls(message)
                                : message.contains("client certificate")
                                        ? new Problem(Reason.TLS, message, "Set tls.cert-file and tls.key-file.")
                                        : Failures.auth(message);
                    }
                    case "08004", "08P01" -> refusal(message);
                    default -> null;
                });
    }

    /** The driver's own refusals, and PgBouncer's, differ only in their words. */
    private static @Nullable Problem refusal(String message) {
        if (message.contains("does not support SSL")) {
            return Failures.serverWithoutTls();
        }
        if (message.contains("SSL required")) {
            return Failures.serverRequiresTls(message);
        }
        if (Stream.of("setting up the SSL connection", "authentication type", "Protocol error")
                .anyMatch(message::contains)) {
            return Failures.connect("what answers on this port does not speak as PostgreSQL does");
        }
        return Stream.of("authentication", "password", "no such user").anyMatch(message::contains)
                ? Failures.auth(message)
                : null;
    }

    @Override
    public String endingStatement(Session holder, Key key) {
        return PostgresStatements.ending(holder, key);
    }
}
