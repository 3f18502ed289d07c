package advisorylock.source;

import advisorylock.config.Endpoint;
import java.io.PrintWriter;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections for the pool, one attempt for each borrow. Left alone, the pool would retry a wrong password until
 * the account is locked, and keep its borrower waiting for the whole timeout.
 */
final class Dialer implements DataSource {
    private static final long GOODBYE = TimeUnit.MILLISECONDS.toNanos(500);

    private final Dialect dialect;
    private volatile Endpoint endpoint;
    private volatile long deadline;
    private volatile boolean inAttempt;
    private volatile @Nullable Wire wire;
    private volatile String password = "";

    // Guarded by this.
    private @Nullable Thread borrower;
    private boolean mayDial;
    private @Nullable Exception failure;

    Dialer(Endpoint endpoint, Dialect dialect) {
        this.endpoint = endpoint;
        this.dialect = dialect;
    }

    /** Starts an attempt: until it ends, no read on the connection outlasts the timeout. */
    Connection borrow(DataSource pool, Duration timeout) throws SQLException {
        synchronized (this) {
            deadline = System.nanoTime() + timeout.toNanos();
            inAttempt = true;
            borrower = Thread.currentThread();
            mayDial = true;
            failure = null;
        }
        try {
            return pool.getConnection();
        } catch (SQLException e) {
            synchronized (this) {
                // The pool's own exception may carry the cause of an earlier attempt.
                throw failure == null
                        ? new SQLException("no connection in time", new SocketTimeoutException())
                        : new SQLException(failure.getMessage(), failure);
            }
        } finally {
            synchronized (this) {
                borrower = null;
                mayDial = false;
                Thread.interrupted();
            }
        }
    }

    Endpoint endpoint() {
        return endpoint;
    }

    void redirect(Endpoint next) {
        endpoint = next;
    }

    void allowTimeToSayGoodbye() {
        inAttempt = false;
    }

    boolean isPastDeadline() {
        return System.nanoTime() - deadline >= 0;
    }

    @Nullable
    Wire wire() {
        return wire;
    }

    String scrub(String message) {
        return password.isEmpty() ? message : message.replace(password, "(password)");
    }

    void interruptAttempt() {
        Wire current = wire;
        fail(new SQLException("the exporter is stopping", "08003"));
        if (inAttempt && current != null) {
            current.cut();
        }
    }

    @Override
    public Connection getConnection() throws SQLException {
        synchronized (this) {
            if (!mayDial) {
                throw new SQLException("the next attempt to connect is at the next sample");
            }
            mayDial = false;
        }
        try {
            password = endpoint.password().reveal();
            Properties properties = dialect.properties(endpoint);
            properties.putAll(endpoint.driverOptions());
            properties.setProperty("user", endpoint.user());
            // Always given, or the PostgreSQL driver would read ~/.pgpass.
            properties.setProperty("password", password);
            Wire next = new Wire(endpoint, () -> inAttempt ? deadline - System.nanoTime() : GOODBYE);
            wire = next;
            return next.connect(dialect.driver(), dialect.url(endpoint), properties);
        } catch (SQLException | RuntimeException e) {
            fail(e);
            throw new SQLException("cannot connect");
        }
    }

    private synchronized void fail(Exception cause) {
        failure = cause;
        mayDial = false;
        if (borrower != null) {
            borrower.interrupt();
        }
    }

    @Override
    public Connection getConnection(String user, String otherPassword) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter out) {}

    @Override
    public int getLoginTimeout() {
        return 0;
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
