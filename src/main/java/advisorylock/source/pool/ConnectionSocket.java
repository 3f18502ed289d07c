package advisorylock.source.pool;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.ScheduledExecutorService;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * The socket and the TLS of one connection. Both drivers get theirs here, so deadlines and certificate checks are the
 * same on both engines.
 */
public final class ConnectionSocket {

    /** Drivers make their socket factories by reflection, on the thread that connects. */
    private static final ThreadLocal<ConnectionSocket> CONNECTING = new ThreadLocal<>();

    private static final Duration GOODBYE_TIMEOUT = Duration.ofMillis(250);

    private final ClientTls tls;
    private final ScheduledExecutorService timer;
    private final AbandonedSocketLimit abandoned;
    private final Deadline loginDeadline;
    private final long openedAtNanos;
    private volatile @Nullable DeadlineSocket socket;
    private volatile @Nullable Connection connection;
    private volatile boolean watchIfAbandoned = true;
    private volatile boolean encrypted;
    private volatile boolean loginFailed;
    private volatile boolean aborted;

    ConnectionSocket(
            ClientTls tls, Deadline loginDeadline, ScheduledExecutorService timer, AbandonedSocketLimit abandoned) {
        this.tls = tls;
        this.loginDeadline = loginDeadline;
        this.timer = timer;
        this.abandoned = abandoned;
        openedAtNanos = loginDeadline.clock().nowNanos();
    }

    public static ConnectionSocket current() {
        return requireNonNull(CONNECTING.get(), "no connection is being made on this thread");
    }

    Connection connect(JdbcSettings jdbc, Endpoint endpoint, Properties properties) throws SQLException {
        CONNECTING.set(this);
        try {
            Connection opened = jdbc.jdbcDriver().connect(jdbc.url(endpoint), properties);
            connection = opened;
            return opened;
        } catch (SQLException | RuntimeException e) {
            loginFailed = true;
            abort();
            throw e;
        } finally {
            CONNECTING.remove();
        }
    }

    /** An unconnected socket. Drivers ask again after some failures, and get a closed one after {@link #abort}. */
    public Socket newSocket() {
        DeadlineSocket created = new DeadlineSocket(loginDeadline, timer, this::onAbandoned);
        socket = created;
        encrypted = false;
        if (aborted) {
            created.close();
        }
        return created;
    }

    private void onAbandoned(DeadlineSocket given) {
        if (watchIfAbandoned) {
            abandoned.add(given);
        } else {
            given.release();
        }
    }

    /** Prepares TLS over a connected socket. The handshake is still to come. */
    public SSLSocket secure(Socket plain) throws IOException {
        SSLSocket secured = tls.wrap(plain);
        encrypted = true;
        return secured;
    }

    /** For queries, on which a server can get stuck. */
    void setQueryDeadline(Deadline deadline) {
        setDeadline(deadline, true);
    }

    /** For a ping or a goodbye. Silence there means that the network has lost the connection. */
    void setPingDeadline(Deadline deadline) {
        setDeadline(deadline, false);
    }

    private void setDeadline(Deadline deadline, boolean watch) {
        watchIfAbandoned = watch;
        DeadlineSocket open = socket;
        if (open != null) {
            open.setDeadline(deadline);
        }
    }

    public String describeTls() {
        return encrypted ? tls.describe() : "no TLS";
    }

    /** Whether the login began TLS, and did not get through. */
    public boolean failedInTlsLogin() {
        return encrypted && loginFailed;
    }

    public long ageNanos() {
        return loginDeadline.clock().nowNanos() - openedAtNanos;
    }

    /** Null unless the socket is connected and usable. */
    @Nullable
    InetAddress remoteAddress() {
        DeadlineSocket open = socket;
        return open != null && open.isUsable() ? open.getInetAddress() : null;
    }

    /** Says goodbye first, since MySQL logs and counts a connection that just ends. */
    void close() {
        Connection open = connection;
        connection = null;
        if (open != null) {
            setPingDeadline(Deadline.after(GOODBYE_TIMEOUT, loginDeadline.clock()));
            try {
                open.close();
            } catch (SQLException e) {
                // Closing the socket ends it just as well.
            }
        }
        abort();
    }

    /** Never blocks. Whatever waits on the socket fails at once. */
    void abort() {
        aborted = true;
        DeadlineSocket open = socket;
        if (open != null) {
            open.close();
        }
    }
}
