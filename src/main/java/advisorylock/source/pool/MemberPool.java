package advisorylock.source.pool;

import advisorylock.config.Endpoint;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A member's pool of one connection. It has a thread only while it logs in or closes, and for five seconds after. Only
 * {@link #close} may be called while another thread uses it.
 */
public final class MemberPool {

    /** A borrower looks up from its wait to see whether the login has failed: soon at first, then less often. */
    private static final int FIRST_WAIT_MILLIS = 10;

    private static final int LONGEST_WAIT_MILLIS = 250;

    /** A login ends at the deadline by itself. This leaves it time to say what it was waiting for. */
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    static {
        // Otherwise each thread that ever borrowed from a pool keeps it alive, also after its member has gone.
        System.setProperty("com.zaxxer.hikari.useWeakReferences", "true");
        // Housekeeping has nothing to do in these pools, and would wake the process twice a minute for each member.
        System.setProperty("com.zaxxer.hikari.housekeeping.periodMs", Long.toString(TimeUnit.DAYS.toMillis(1)));
    }

    private final ScheduledExecutorService timer;

    private final MemberDataSource dataSource;
    private Endpoint endpoint;
    private @Nullable ConnectionSocket lastBorrowed;
    private volatile @Nullable HikariPool pool;
    private volatile boolean borrowing;

    /** A connection on loan. {@code isNew} is true the first time that it is lent. */
    public record Loan(Connection connection, boolean isNew) implements AutoCloseable {
        @Override
        public void close() throws SQLException {
            connection.close();
        }
    }

    public MemberPool(
            Endpoint endpoint,
            JdbcSettings jdbc,
            PasswordSource passwords,
            ScheduledExecutorService timer,
            Executor lookups) {
        this.endpoint = endpoint;
        this.timer = timer;
        dataSource = new MemberDataSource.WithMysqlFix(
                jdbc, passwords, new HostLookup(endpoint.address().host(), lookups), timer);
    }

    /** Logs in at most once. Whatever is done with the connection also ends by the deadline. */
    public Loan borrow(Deadline deadline) throws SQLException {
        borrowing = true;
        try {
            dataSource.allowOneLogin(endpoint, deadline);
            // The pool pings the connection. Half the time is left to replace one that a firewall has forgotten.
            dataSource
                    .usableSocket(deadline)
                    .ifPresentOrElse(kept -> kept.setPingDeadline(deadline.halfway()), this::disconnect);
            Connection connection = awaitConnection(deadline);
            ConnectionSocket socket = dataSource.socket().orElseThrow();
            socket.setQueryDeadline(deadline);
            boolean isNew = socket != lastBorrowed;
            lastBorrowed = socket;
            return new Loan(connection, isNew);
        } catch (SQLException | RuntimeException | Error e) {
            // A new pool starts without the old one's back-off. One whose login hangs is kept, so as to hang only once.
            if (!dataSource.isLoggingIn()) {
                shutDownPool();
            }
            throw e;
        } finally {
            borrowing = false;
        }
    }

    private Connection awaitConnection(Deadline deadline) throws SQLException {
        Deadline latest = new Deadline(deadline.clock(), deadline.atNanos() + GRACE_NANOS);
        for (int waitMillis = FIRST_WAIT_MILLIS; ; waitMillis = Math.min(2 * waitMillis, LONGEST_WAIT_MILLIS)) {
            try {
                return pool().getConnection(Math.min(waitMillis, deadline.remainingMillis() + FIRST_WAIT_MILLIS));
            } catch (SQLTransientConnectionException notYet) {
                dataSource.throwIfLoginFailed();
                if (latest.hasPassed()) {
                    throw notYet;
                }
            }
        }
    }

    private synchronized HikariPool pool() throws SQLException {
        if (dataSource.isClosed()) {
            throw new SQLException("the member is no longer sampled", "08003");
        }
        if (pool == null) {
            HikariConfig config = new HikariConfig();
            config.setPoolName(endpoint.name());
            config.setDataSource(dataSource);
            config.setScheduledExecutor(timer);
            config.setMaximumPoolSize(1);
            // The socket's deadline comes first.
            config.setValidationTimeout(Integer.MAX_VALUE);
            // No connection is made, tested or retired in the background: each of those happens within a sample.
            config.setInitializationFailTimeout(-1);
            config.setMinimumIdle(0);
            config.setIdleTimeout(0);
            config.setKeepaliveTime(0);
            config.setMaxLifetime(0);
            config.validate();
            pool = new HikariPool(config);
        }
        return pool;
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public void setEndpoint(Endpoint next) {
        if (!next.equals(endpoint)) {
            endpoint = next;
            disconnect();
        }
    }

    /** The socket of the latest login, which may be closed by now. */
    public Optional<ConnectionSocket> socket() {
        return dataSource.socket();
    }

    /** Removes the password from a driver's or a server's message. */
    public String hidePassword(String message) {
        return dataSource.hidePassword(message);
    }

    /** The next borrower gets a new connection. */
    public void disconnect() {
        dataSource.socket().ifPresent(ConnectionSocket::close);
        HikariPool open = pool;
        try {
            if (open != null) {
                open.softEvictConnections();
            }
        } catch (OutOfMemoryError noThread) {
            // The pool wanted a thread to close the connection, which is closed already.
        }
    }

    /** A borrower fails at once. */
    public synchronized void close() {
        dataSource.close();
        HikariPool open = pool;
        if (borrowing || (open != null && open.getActiveConnections() > 0)) {
            dataSource.socket().ifPresent(ConnectionSocket::abort);
        }
        shutDownPool();
    }

    private synchronized void shutDownPool() {
        disconnect();
        HikariPool open = pool;
        pool = null;
        try {
            if (open != null) {
                open.shutdown();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
