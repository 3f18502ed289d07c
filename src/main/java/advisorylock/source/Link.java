package advisorylock.source;

import advisorylock.config.Endpoint;
import advisorylock.lock.Sample;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.net.InetAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** A member's pool of one connection. */
final class Link {
    private static final long SHORTEST_POOL_TIMEOUT_MILLIS = 250;

    /** What is done with the connection. */
    interface Work {
        Sample on(Connection connection, boolean fresh) throws SQLException, SampleFailure;
    }

    private final ScheduledExecutorService housekeeping;
    private final Dialer dialer;
    private volatile @Nullable HikariDataSource pool;
    private volatile boolean closed;
    private @Nullable Wire lastUsed;

    Link(Endpoint endpoint, Dialect dialect, ScheduledExecutorService housekeeping) {

        this.housekeeping = housekeeping;
        this.dialer = new Dialer(endpoint, dialect);
    }

    Sample use(Duration timeout, Work work) throws SQLException, SampleFailure {
        HikariDataSource open = pool(timeout);
        try (Connection connection = dialer.borrow(open, timeout)) {
            Wire wire = dialer.wire();
            boolean fresh = !Objects.equals(wire, lastUsed);
            lastUsed = wire;
            return work.on(connection, fresh);
        } finally {
            dialer.allowTimeToSayGoodbye();
        }
    }

    private synchronized HikariDataSource pool(Duration timeout) throws SQLException {
        if (closed) {
            throw new SQLException("the exporter is stopping", "08003");
        }
        HikariDataSource open = pool;
        if (open == null) {
            HikariConfig config = new HikariConfig();
            config.setPoolName(endpoint().name().replace(':', '-'));
            config.setDataSource(dialer);
            config.setMaximumPoolSize(1);
            // No connection is made, tested or retired in the background: each of those happens within a sample.
            config.setInitializationFailTimeout(-1);
            config.setMinimumIdle(0);
            config.setIdleTimeout(0);
            config.setKeepaliveTime(0);
            config.setMaxLifetime(0);
            config.setScheduledExecutor(housekeeping);
            open = new HikariDataSource(config);
            pool = open;
        }
        open.getHikariConfigMXBean().setConnectionTimeout(Math.max(SHORTEST_POOL_TIMEOUT_MILLIS, timeout.toMillis()));
        // Half is left for replacing a connection that a firewall has forgotten.
        open.getHikariConfigMXBean()
                .setValidationTimeout(Math.max(SHORTEST_POOL_TIMEOUT_MILLIS, timeout.toMillis() / 2));
        return open;
    }

    Endpoint endpoint() {
        return dialer.endpoint();
    }

    void reachBy(Endpoint next) {
        if (!next.equals(endpoint())) {
            dialer.redirect(next);
            disconnect();
        }
    }

    /** Nanoseconds since the connection was made. */
    long age() {
        Wire wire = dialer.wire();
        return wire == null ? 0 : System.nanoTime() - wire.openedAt();
    }

    @Nullable
    InetAddress remoteAddress() {
        Wire wire = dialer.wire();
        return wire == null ? null : wire.remoteAddress();
    }

    String transport() {
        Wire wire = dialer.wire();
        return wire == null ? "not connected" : wire.describeTls();
    }

    boolean timedOut() {
        return dialer.isPastDeadline();
    }

    /** Removes the password from a driver's or a server's message. */
    String scrub(String message) {
        return dialer.scrub(message);
    }

    /** The next sample connects anew. */
    void disconnect() {
        HikariDataSource open = pool;
        if (open != null) {
            open.getHikariPoolMXBean().softEvictConnections();
        }
    }

    synchronized void close() {
        closed = true;
        dialer.interruptAttempt();
        HikariDataSource open = pool;
        if (open != null) {
            open.close();
        }
    }
}
