package advisorylock.source.mysql;

import advisorylock.config.Endpoint;
import advisorylock.config.Settings;
import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.lock.Session;
import advisorylock.rule.Rules;
import advisorylock.source.Dialect;
import advisorylock.source.Failures;
import advisorylock.source.SampleFailure;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Connects to MySQL or MariaDB, and samples it with a few flat queries. Joining them on the server costs far more. */
public final class MysqlDialect implements Dialect {
    private final Lifetime lifetime = new Lifetime();
    private final GrantedRows grantedRows = new GrantedRows();
    private final Owners owners = new Owners();
    private final HiddenHolders hiddenHolders = new HiddenHolders();
    private @Nullable Login login;

    @Override
    public Driver driver() throws SQLException {
        return new com.mysql.cj.jdbc.NonRegisteringDriver();
    }

    @Override
    public String url(Endpoint endpoint) {
        return "jdbc:mysql://" + endpoint.address() + "/";
    }

    @Override
    public Properties properties(Endpoint endpoint) {
        Properties properties = new Properties();
        properties.setProperty("socketFactory", MysqlSockets.class.getName());
        // The wire does the verifying.
        properties.setProperty(
                "sslMode",
                switch (endpoint.tlsMode()) {
                    case DISABLE -> "DISABLED";
                    case PREFER -> "PREFERRED";
                    case REQUIRE, VERIFY_CA, VERIFY_FULL -> "REQUIRED";
                });
        properties.setProperty("connectionAttributes", "program_name:advisory-lock-exporter");
        properties.setProperty("characterEncoding", "UTF-8");
        properties.setProperty("allowLoadLocalInfile", "false");
        properties.setProperty("openTelemetry", "DISABLED");
        // Otherwise the driver asks the server before each statement whether the session is read-only.
        properties.setProperty("useLocalSessionState", "true");
        // Otherwise it changes a session variable before and after each streamed result.
        properties.setProperty("netTimeoutForStreamingResults", "0");
        // Each of these would take a lock or read the clock for every row.
        properties.setProperty("useReadAheadInput", "false");
        properties.setProperty("useUnbufferedInput", "false");
        properties.setProperty("maintainTimeStats", "false");
        properties.setProperty("characterSetResults", "UTF-8");
        properties.setProperty("jdbcCompliantTruncation", "false");
        return properties;
    }

    @Override
    public Sample sample(Connection connection, boolean fresh, Settings.Sampling settings, Rules rules)
            throws SQLException, SampleFailure {
        if (fresh) {
            lifetime.noteNewConnection();
            hiddenHolders.lookAgain();
        }
        if (fresh || login == null || !login.suits(settings)) {
            login = null;
            login = Login.prepare(connection, settings);
        }
        Schema schema = login.schema();
        schema.retryDeniedTables(connection);
        Server server = lifetime.read(connection, login);
        if (lifetime.hasJustRestarted()) {
            owners.forget();
        }
        Instruments instruments = Instruments.read(connection, login);

        long startedAt = System.nanoTime();
        LockScan scan = LockScan.run(connection, login, grantedRows, settings.maxLocks());
        List<Problem> problems = new ArrayList<>();
        if (!scan.sawCanary()) {
            hiddenHolders.lookAgain();
            instruments.explainBlindness(connection, problems);
            lifetime.lostRecords().ifPresent(problems::add);
            schema.missingGrants().ifPresent(problems::add);
            if (problems.isEmpty()) {
                problems.add(Lifetime.undersized());
            }
            throw new SampleFailure(problems, server);
        }
        List<HiddenHolders.Hold> hidden = hiddenHolders.find(
                connection, login, scan, rules, lifetime.lostRecords().isPresent());
        Owners.Details details = owners.read(connection, login, scan, hidden, instruments.recordsStatements());
        long finishedAt = System.nanoTime();

        instruments.explainMissingAges(details.hasClock(), problems);
        lifetime.lostRecords().ifPresent(problems::add);
        if (!hidden.isEmpty()) {
            problems.add(HiddenHolders.problem());
        }
        schema.missingGrants().ifPresent(problems::add);
        if (scan.isTruncated()) {
            problems.add(Problem.truncated(settings.maxLocks()));
        }
        SampleBuilder builder = new SampleBuilder(details, login, scan, lifetime.uptimeAtMost());
        return new Sample(server, startedAt, finishedAt, builder.claims(hidden), builder.waits(), problems);
    }

    @Override
    public Optional<Problem> explain(SQLException error, Endpoint endpoint) {
        String message = String.valueOf(error.getMessage());
        if (message.contains("Public Key Retrieval is not allowed")) {
            return Optional.of(
                    new Problem(
                            Reason.AUTH,
                            "the account's caching_sha2_password needs TLS or the server's RSA key",
                            "Use TLS, or add serverRSAPublicKeyFile=FILE to url (or, on a network that you trust, allowPublicKeyRetrieval=true)."));
        }
        if (message.startsWith("SSL Connection required")) {
            return Optional.of(Failures.serverWithoutTls());
        }
        if (message.contains("authentication plugin")) {
            return Optional.of(new Problem(
                    Reason.AUTH, message, "Give the account caching_sha2_password or mysql_native_password."));
        }
        return Optional.ofNullable(
                switch (error.getErrorCode()) {
                    // Access denied, host not allowed, password expired, account locked.
                    case 1044, 1045, 1130, 1698, 1820, 1862, 3118, 3955, 4151 -> Failures.auth(message);
                    // Too many connections, shutting down, host blocked, connection killed.
                    case 1040, 1053, 1129, 1203, 1226, 1927 -> Failures.connect(message);
                    case 1969, 3024 -> Failures.timeout("the sample took longer than sampling.timeout");
                    case 3159 -> Failures.serverRequiresTls(message);
                    default -> null;
                });
    }

    /** A server does not reuse a connection id until it restarts. */
    @Override
    public String endingStatement(Session holder, Key key) {
        return holder.id() > 0
                ? "KILL " + holder.id() + ";"
                : "SELECT CONCAT('KILL ', PROCESSLIST_ID) FROM performance_schema.threads WHERE THREAD_ID = "
                        + holder.slot() + ";";
    }
}
