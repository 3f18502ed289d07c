package advisorylock.source;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Endpoint;
import advisorylock.lock.Sample;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A member's pool of one connection. Only {@link #close} may be called while another thread uses it. */
final class Link {

    /** The pool rounds its test of a connection down to whole seconds. */
    private static final long POOL_MARGIN_MILLIS = 1000;

    static {
        // Otherwise each thread that ever borrowed from a pool keeps it alive, also after its member has gone.
        System.setProperty("com.zaxxer.hikari.useWeakReferences", "true");
    }

    /** What is done with the connection. */
    interface Work {
        Sample on(Connection connection, boolean fresh) throws SQLException, SampleFailure;
    }

    private final ScheduledExecutorService timer;
    private final Dialer dialer;
    private final HostWatch host;
    private final Handover handover = new Handover();
    private Endpoint endpoint;
    private long deadline;
    private volatile @Nullable HikariDataSource pool;
    private volatile @Nullable Wire wire;
    private volatile boolean inUse;
    private volatile boolean closed;

    Link(Endpoint endpoint, EngineDriver dialect, ScheduledExecutorService timer, Executor lookups) {
        this.endpoint = endpoint;
        this.timer = timer;
        this.dialer = new Dialer(dialect);
        this.host = new HostWatch(endpoint.address().host(), lookups);
    }

    /** Ends within the timeout, and logs in at most once. */
    Sample use(Duration timeout, Work work) throws SQLException, IOException, SampleFailure {
        deadline = System.nanoTime() + timeout.toNanos();
        inUse = true;
        try {
            // Half is left for replacing a connection that a firewall has forgotten.
            Optional<Connection> kept = borrowKept(deadline - timeout.toNanos() / 2);
            Wire used = kept.isPresent() ? requireNonNull(wire) : replaceWire();
            try (Wire.Alarm unused = used.cutAt(deadline);
                    Connection connection = kept.isPresent() ? kept.get() : borrowNew(used)) {
                return work.on(connection, kept.isEmpty());
            }
        } finally {
            inUse = false;
        }
    }

    private Optional<Connection> borrowKept(long latest) {
        HikariDataSource open = pool;
        Wire kept = wire;
        if (open == null
                || kept == null
                || !kept.isOpen()
                || open.getHikariPoolMXBean().getTotalConnections() == 0
                || host.hasMovedFrom(kept.remoteAddress())) {
            return Optional.empty();
        }
        try (Wire.Alarm unused = kept.cutAt(latest)) {
            return borrow(open, null);
        }
    }

    /** The old wire is closed first, so that there are never two. */
    private Wire replaceWire() throws IOException {
        disconnect();
        wire = null;
        host.awaitAddress(deadline);
        Wire next = new Wire(endpoint, timer);
        wire = next;
        if (closed) {
            next.cut();
        }
        return next;
    }

    private Connection borrowNew(Wire next) throws SQLException {
        Connection opened = dialer.logIn(endpoint, next);
        Optional<Connection> borrowed = pool().flatMap(open -> borrow(open, opened));
        if (borrowed.isEmpty()) {
            // A pool that could not inspect its first connection refuses all later ones.
            closePool();
            throw new SQLException("the server closed the connection right after the login", "08006");
        }
        return borrowed.get();
    }

    /** The pool's own timeouts fall after the deadline, so that it is the cut that ends a wait for the server. */
    private Optional<Connection> borrow(HikariDataSource open, @Nullable Connection offer) {
        long millis = Math.max(0, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime())) + POOL_MARGIN_MILLIS;
        open.getHikariConfigMXBean().setConnectionTimeout(millis);
        open.getHikariConfigMXBean().setValidationTimeout(millis);
        return handover.borrow(open, offer);
    }

    /** Made at the first login, so that a member that is down costs none. Empty once closed. */
    private synchronized Optional<HikariDataSource> pool() {
        if (pool == null && !closed) {
            HikariConfig config = new HikariConfig();
            config.setPoolName(endpoint.name().replace(':', '-'));
            config.setDataSource(handover);
            // Never connected to. It makes the pool set timeouts in place, and not on a thread kept for each member.
            config.setJdbcUrl("mysql");
            config.setMaximumPoolSize(1);
            // No connection is made, tested or retired in the background: each of those happens within a sample.
            config.setInitializationFailTimeout(-1);
            config.setMinimumIdle(0);
            config.setIdleTimeout(0);
            config.setKeepaliveTime(0);
            config.setMaxLifetime(0);
            config.setScheduledExecutor(timer);
            pool = new HikariDataSource(config);
        }
        return closed ? Optional.empty() : Optional.ofNullable(pool);
    }

    Endpoint endpoint() {
        return endpoint;
    }

    void reachBy(Endpoint next) {
        if (!next.equals(endpoint)) {
            endpoint = next;
            disconnect();
        }
    }

    /** Nanoseconds since the connection was made. */
    long age() {
        Wire current = wire;
        return current == null ? 0 : System.nanoTime() - current.openedAt();
    }

    String transport() {
        Wire current = wire;
        return current == null ? "not connected" : current.describeTls();
    }

    boolean timedOut() {
        return System.nanoTime() - deadline >= 0;
    }

    /** Whether the latest login began TLS, and did not get through. */
    boolean failedInTlsLogin() {
        Wire current = wire;
        return current != null && current.failedInTlsLogin();
    }

    String scrub(String message) {
        return dialer.scrub(message, endpoint);
    }

    /** The next sample connects anew. */
    void disconnect() {
        Wire current = wire;
        if (current != null) {
            current.hangUp();
        }
        HikariDataSource open = pool;
        if (open != null) {
            open.getHikariPoolMXBean().softEvictConnections();
        }
    }

    synchronized void close() {
        closed = true;
        Wire current = wire;
        if (inUse && current != null) {
            current.cut();
        }
        closePool();
    }

    private synchronized void closePool() {
        disconnect();
        HikariDataSource open = pool;
        pool = null;
        if (open != null) {
            open.close();
        }
    }
}
