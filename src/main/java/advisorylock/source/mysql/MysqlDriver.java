package advisorylock.source.mysql;

import advisorylock.config.Endpoint;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import advisorylock.source.EngineDriver;
import advisorylock.source.ErrorClassifier;
import advisorylock.source.LockReader;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Connects to MySQL or MariaDB, and explains its errors. */
public final class MysqlDriver implements EngineDriver {
    static final String COLD_CACHE_ADVICE =
            "Use TLS, or add serverRSAPublicKeyFile=FILE to url. On a network that you trust,"
                    + " allowPublicKeyRetrieval=true in url also works.";

    static {
        // The driver would start a thread that we do not need. If the system refused it, no login would ever work.
        System.setProperty("com.mysql.cj.disableAbandonedConnectionCleanup", "true");
    }

    @Override
    public Driver jdbcDriver() throws SQLException {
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
        // The exporter's own socket verifies the certificate.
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
        properties.setProperty("queryInterceptors", DriverStartupQueryFix.class.getName());
        properties.setProperty("sessionVariables", SessionSettings.BEFORE_DRIVER_QUERIES);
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
    public LockReader newReader(Clock clock, @Nullable LockReader previous) {
        return new MysqlReader(clock, (MysqlReader) previous);
    }

    @Override
    public @Nullable Problem explain(SQLException error, Endpoint endpoint) {
        String message = String.valueOf(error.getMessage());
        if (message.contains("Public Key Retrieval is not allowed")) {
            return new Problem(
                    Reason.AUTH,
                    "the account's caching_sha2_password needs TLS or the server's RSA key",
                    COLD_CACHE_ADVICE);
        }
        if (message.startsWith("SSL Connection required")) {
            return ErrorClassifier.serverWithoutTls();
        }
        if (message.startsWith("SSL connection required for plugin")) {
            return new Problem(
                    Reason.TLS,
                    "the account logs in with mysql_clear_password, as IAM, PAM and LDAP accounts do, and that needs TLS",
                    "Turn TLS on at the server, and set tls.mode = verify-full, with tls.ca-file.");
        }
        if (message.contains("authentication plugin")) {
            return new Problem(
                    Reason.AUTH,
                    message,
                    "The exporter cannot log in that way. Change the account to caching_sha2_password, or on MariaDB to mysql_native_password.");
        }
        return switch (error.getErrorCode()) {
            // Access denied, host not allowed, password expired, account locked.
            case 1044, 1045, 1130, 1698, 1820, 1862, 3118, 3955, 4151 -> ErrorClassifier.auth(message);
            // Too many connections, shutting down, host blocked, connection killed.
            case 1040, 1053, 1129, 1203, 1226, 1927 -> ErrorClassifier.connect(message);
            case 1969, 3024 -> ErrorClassifier.timeout("the sample took longer than sampling.timeout");
            case 3159 -> ErrorClassifier.serverRequiresTls(message);
            default -> null;
        };
    }
}
