package advisorylock.source.pool;

import advisorylock.config.Endpoint;
import advisorylock.config.Endpoint.TlsMode;
import advisorylock.config.TlsFiles;
import advisorylock.lock.Problem.Reason;
import java.io.IOException;
import java.net.Socket;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** TLS towards one member, from its certificate files as they are at one login. */
final class ClientTls {
    private final Endpoint endpoint;
    private final @Nullable SSLContext fromFiles;

    /** Reads the files before connecting, since MySQL blocks a host that keeps breaking off its logins. */
    ClientTls(Endpoint endpoint) throws LoginFailure {
        this.endpoint = endpoint;
        TlsFiles files = endpoint.tlsFiles();
        boolean needsFiles = endpoint.tlsMode() != TlsMode.DISABLE && (verifiesCa() || files.certificate() != null);
        fromFiles = needsFiles ? LoginFailure.readFile(Reason.TLS, "its path under tls", this::newContext) : null;
    }

    private SSLContext newContext() {
        TlsFiles files = endpoint.tlsFiles();
        return files.context(verifiesCa() ? files.trustManagers() : new TrustManager[] {new AnyCertificate()});
    }

    /** The configured name is the one that is sent (SNI) and verified, also for a member that DNS discovery found. */
    SSLSocket wrap(Socket plain) throws IOException {
        SSLContext context = fromFiles != null ? fromFiles : newContext();
        SSLSocket secured = (SSLSocket) context.getSocketFactory()
                .createSocket(
                        plain, endpoint.configuredHost(), endpoint.address().port(), true);
        if (endpoint.tlsMode() == TlsMode.VERIFY_FULL) {
            SSLParameters parameters = secured.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secured.setSSLParameters(parameters);
        }
        return secured;
    }

    String describe() {
        return switch (endpoint.tlsMode()) {
            case VERIFY_FULL -> "TLS with CA and host name verified";
            case VERIFY_CA -> "TLS with CA verified";
            case DISABLE, PREFER, REQUIRE -> "TLS, not verified";
        };
    }

    private boolean verifiesCa() {
        return endpoint.tlsMode() == TlsMode.VERIFY_CA || endpoint.tlsMode() == TlsMode.VERIFY_FULL;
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
