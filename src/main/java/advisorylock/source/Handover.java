package advisorylock.source;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Optional;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Gives the pool connections that are already open. Left to connect by itself, the pool would retry a wrong password
 * until the account is locked, hide the cause, and keep a thread for each member that is down.
 */
final class Handover implements DataSource {

    // Guarded by this.
    private @Nullable Connection offered;
    private @Nullable Thread borrower;

    /** The pool's own connection or else the one on offer. Empty as soon as the pool finds that neither works. */
    Optional<Connection> borrow(DataSource pool, @Nullable Connection offer) {
        synchronized (this) {
            offered = offer;
            borrower = Thread.currentThread();
        }
        try {
            return Optional.of(pool.getConnection());
        } catch (SQLException e) {
            return Optional.empty();
        } finally {
            synchronized (this) {
                offered = null;
                borrower = null;
                Thread.interrupted();
            }
        }
    }

    /** The pool calls this on a thread of its own, and tells its borrower nothing of a failure. */
    @Override
    public synchronized Connection getConnection() throws SQLException {
        Connection taken = offered;
        offered = null;
        if (taken != null) {
            return taken;
        }
        if (borrower != null) {
            borrower.interrupt();
        }
        throw new SQLException("no connection is on offer");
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
