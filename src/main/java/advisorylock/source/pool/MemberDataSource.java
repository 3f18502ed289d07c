package advisorylock.source.pool;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Endpoint;
import advisorylock.config.Secret;
import advisorylock.lock.Problem.Reason;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Logs in to one member when the pool asks, but only once for each sample. The pool asks again and again after a
 * failure, which with a wrong password would get the account locked.
 */
class MemberDataSource implements DataSource {
    private static final String RSA_KEY_FILE = "serverRSAPublicKeyFile";

    /** HikariCP works around MySQL's bug 75615 only for a data source with "Mysql" in its class name. */
    static final class WithMysqlFix extends MemberDataSource {
        WithMysqlFix(JdbcSettings jdbc, PasswordSource passwords, HostLookup dns, ScheduledExecutorService timer) {
            super(jdbc, passwords, dns, timer);
        }
    }

    /** One sample's permission to log in, and what came of it. */
    private record Attempt(
            Endpoint endpoint, Deadline deadline, AtomicBoolean used, AtomicReference<Throwable> failure) {}

    private final JdbcSettings jdbc;
    private final PasswordSource passwords;
    private final HostLookup dns;
    private final ScheduledExecutorService timer;
    private final AbandonedSocketLimit abandoned = new AbandonedSocketLimit();
    private volatile @Nullable Attempt attempt;
    private volatile @Nullable ConnectionSocket socket;
    private volatile String passwordToHide = "";
    private volatile boolean loggingIn;
    private volatile boolean closed;

    MemberDataSource(JdbcSettings jdbc, PasswordSource passwords, HostLookup dns, ScheduledExecutorService timer) {
        this.jdbc = jdbc;
        this.passwords = passwords;
        this.dns = dns;
        this.timer = timer;
    }

    void allowOneLogin(Endpoint endpoint, Deadline deadline) {
        long now = deadline.clock().nowNanos();
        abandoned.releaseIf(given -> !given.isServerStuck() || dns.hasMovedFrom(given.getInetAddress(), now));
        attempt = new Attempt(endpoint, deadline, new AtomicBoolean(), new AtomicReference<>());
    }

    /** The pool logs in on a thread of its own, and does not tell its borrower when that fails. */
    void throwIfLoginFailed() throws SQLException {
        Throwable failure = requireNonNull(attempt).failure.get();
        if (failure instanceof SQLException e) {
            throw e;
        } else if (failure instanceof RuntimeException e) {
            throw e;
        } else if (failure instanceof Error e) {
            throw e;
        }
    }

    @Override
    public Connection getConnection() throws SQLException {
        Attempt current = requireNonNull(attempt);
        throwIfLoginFailed();
        try {
            if (current.used.getAndSet(true)) {
                throw new SQLException("the server closed the connection right after the login", "08006");
            }

            return logIn(current.endpoint, current.deadline);
        } catch (SQLException | RuntimeException | Error e) {
            current.failure.set(e);
            throw e;
        }
    }

    private Connection logIn(Endpoint endpoint, Deadline deadline) throws SQLException {
        loggingIn = true;
        try {
            // First, so that the member never has two connections.
            socket().ifPresent(ConnectionSocket::close);
            socket = null;
            abandoned.requireRoomForLogin();
            Properties properties = properties(endpoint, deadline);
            ConnectionSocket next = new ConnectionSocket(new ClientTls(endpoint), deadline, timer, abandoned);
            dns.requireAddress(deadline);
            socket = next;
            if (closed) {
                next.abort();
            }
            return next.connect(jdbc, endpoint, properties);
        } finally {
            loggingIn = false;
        }
    }

    private Properties properties(Endpoint endpoint, Deadline deadline) throws LoginFailure {
        String user = LoginFailure.readFile(Reason.AUTH, "user-file", endpoint.user()::reveal)
                .strip();
        if (user.isEmpty()) {
            throw LoginFailure.unusableFile(Reason.AUTH, endpoint.user().file() + " is empty", "user-file");
        }
        String rsaKeyFile = endpoint.driverOptions().get(RSA_KEY_FILE);
        if (rsaKeyFile != null) {
            // The driver reads this file itself, but does not say why that fails.
            LoginFailure.readFile(Reason.AUTH, RSA_KEY_FILE, new Secret("", Path.of(rsaKeyFile))::reveal);
        }
        String password = passwords.password(endpoint, user, deadline);
        // Blanking out a part of the user's name would give away that it is the password.
        passwordToHide = user.contains(password) ? "" : password;
        Properties properties = jdbc.properties(endpoint);
        properties.putAll(endpoint.driverOptions());
        properties.setProperty("user", user);
        // Always given, or the PostgreSQL driver would read ~/.pgpass.
        properties.setProperty("password", password);
        return properties;
    }

    /** The socket of the latest login, which may be closed by now. */
    Optional<ConnectionSocket> socket() {
        return Optional.ofNullable(socket);
    }

    /** The same, if it is still connected to where the host name leads. */
    Optional<ConnectionSocket> usableSocket(Deadline deadline) {
        return socket().filter(kept -> {
            InetAddress address = kept.remoteAddress();
            return address != null
                    && !dns.hasMovedFrom(address, deadline.clock().nowNanos());
        });
    }

    boolean isLoggingIn() {
        return loggingIn;
    }

    String hidePassword(String message) {
        String password = passwordToHide;
        return password.isEmpty() ? message : message.replace(password, "(password)");
    }

    /** Every later login fails. */
    void close() {
        closed = true;
        abandoned.releaseIf(given -> true);
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter out) {}

    /** The seconds for which a pool that shuts down waits for its thread. A login itself ends at its deadline. */
    @Override
    public int getLoginTimeout() {
        return 1;
    }

    @Override
    public void setLoginTimeout(int seconds) {}

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return false;
    }
}
