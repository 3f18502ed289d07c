package advisorylock.source;

import static java.util.Objects.requireNonNull;

import advisorylock.config.BadValue;
import advisorylock.config.Endpoint;
import advisorylock.config.Endpoint.TlsMode;
import advisorylock.config.TlsFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The socket and the TLS of one connection. Both drivers get theirs here, so that deadlines and certificate checks are
 * the same for both.
 */
public final class Wire {

    /** Drivers make their socket factories by reflection, on the thread that connects. */
    private static final ThreadLocal<Wire> CONNECTING = new ThreadLocal<>();

    private static final long GOODBYE = TimeUnit.MILLISECONDS.toNanos(250);

    /** Closing it calls the cut off. */
    interface Alarm extends AutoCloseable {
        @Override
        void close();
    }

    private final Endpoint endpoint;
    private final ScheduledExecutorService timer;
    private final long openedAt = System.nanoTime();
    private volatile @Nullable Socket socket;
    private volatile @Nullable Connection connection;
    private volatile boolean encrypted;
    private volatile boolean cut;
    private boolean loginFailed;

    Wire(Endpoint endpoint, ScheduledExecutorService timer) {
        this.endpoint = endpoint;
        this.timer = timer;
    }

    public static Wire current() {
        return requireNonNull(CONNECTING.get(), "no connection is being made on this thread");
    }

    Connection connect(Driver driver, String url, Properties properties) throws SQLException {
        CONNECTING.set(this);
        try {
            Connection opened = driver.connect(url, properties);
            connection = opened;
            return opened;
        } catch (SQLException | RuntimeException e) {
            loginFailed = true;
            cut();
            throw e;
        } finally {
            CONNECTING.remove();
        }
    }

    /** An unconnected socket. Drivers ask again after some failures, and get a closed one if the wire was cut. */
    public Socket newSocket() {
        Socket created = new Socket(Proxy.NO_PROXY);
        socket = created;
        encrypted = false;
        if (cut) {
            cut();
        }
        return created;
    }

    /** Prepares TLS over a connected socket; the handshake is still to come. */
    public SSLSocket secure(Socket plain) throws IOException {
        TlsFiles files = endpoint.tlsFiles();
        SSLContext context;
        try {
            context = files.context(verifiesCa() ? files.trustManagers() : new TrustManager[] {new AnyCertificate()});
        } catch (BadValue e) {
            throw new SSLException(e.getMessage(), e);
        }
        SSLSocket secured = (SSLSocket) context.getSocketFactory()
                .createSocket(
                        plain, endpoint.address().host(), endpoint.address().port(), true);
        if (endpoint.tlsMode() == TlsMode.VERIFY_FULL) {
            SSLParameters parameters = secured.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secured.setSSLParameters(parameters);
        }
        encrypted = true;
        return secured;
    }

    private boolean verifiesCa() {
        return endpoint.tlsMode() == TlsMode.VERIFY_CA || endpoint.tlsMode() == TlsMode.VERIFY_FULL;
    }

    String describeTls() {
        if (!encrypted) {
            return "no TLS";
        }
        return endpoint.tlsMode() == TlsMode.VERIFY_FULL
                ? "TLS with CA and host name verified"
                : verifiesCa() ? "TLS with CA verified" : "TLS, not verified";
    }

    boolean failedInTlsLogin() {
        return encrypted && loginFailed;
    }

    long openedAt() {
        return openedAt;
    }

    /** Null unless connected. */
    @Nullable
    InetAddress remoteAddress() {
        Socket open = socket;
        return open == null || open.isClosed() ? null : open.getInetAddress();
    }

    boolean isOpen() {
        return remoteAddress() != null;
    }

    /** The drivers' own timeouts apply to each read, double over TLS, and end neither a write nor a trickle. */
    Alarm cutAt(long deadline) {
        Future<?> pending = timer.schedule(this::cut, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        return () -> pending.cancel(false);
    }

    /** Says goodbye if it still can, since MySQL logs and counts a connection that just ends. */
    void hangUp() {
        Connection open = connection;
        connection = null;
        if (open != null) {
            try (Alarm unused = cutAt(System.nanoTime() + GOODBYE)) {
                open.close();
            } catch (SQLException e) {
                // The cut below ends it.
            }
        }
        cut();
    }

    /** Never blocks. Whatever waits on the socket fails at once. */
    void cut() {
        cut = true;
        Socket open = socket;
        try {
            if (open != null) {
                open.close();
            }
        } catch (IOException e) {
            // It is unusable either way.
        }
    }

    /** For the modes that encrypt and, as configured, verify nothing. */
    private static final class AnyCertificate implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
