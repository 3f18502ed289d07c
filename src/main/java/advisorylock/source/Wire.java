package advisorylock.source;

import static java.util.Objects.requireNonNull;

import advisorylock.config.BadValue;
import advisorylock.config.Endpoint;
import advisorylock.config.Endpoint.TlsMode;
import advisorylock.config.TlsFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import java.util.function.LongSupplier;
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

    private final Endpoint endpoint;
    private final LongSupplier remainingNanos;
    private final long openedAt = System.nanoTime();
    private volatile @Nullable Socket socket;
    private volatile boolean encrypted;

    Wire(Endpoint endpoint, LongSupplier remainingNanos) {
        this.endpoint = endpoint;
        this.remainingNanos = remainingNanos;
    }

    public static Wire current() {
        return requireNonNull(CONNECTING.get(), "no connection is being made on this thread");
    }

    Connection connect(Driver driver, String url, Properties properties) throws SQLException {
        CONNECTING.set(this);
        try {
            return driver.connect(url, properties);
        } catch (SQLException | RuntimeException e) {
            cut();
            throw e;
        } finally {
            CONNECTING.remove();
        }
    }

    /** An unconnected socket. */
    public Socket newSocket() {
        Socket created = new DeadlineSocket(remainingNanos);
        socket = created;
        encrypted = false;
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

    long openedAt() {
        return openedAt;
    }

    /** Null unless connected. */
    @Nullable
    InetAddress remoteAddress() {
        Socket open = socket;
        return open == null || open.isClosed() ? null : open.getInetAddress();
    }

    void cut() {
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
