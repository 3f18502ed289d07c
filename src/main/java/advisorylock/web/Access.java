package advisorylock.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import advisorylock.config.Settings;
import advisorylock.config.TlsFiles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsExchange;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The web port's certificate, client CA and token, as their files were at one moment. */
public record Access(
        List<String> tlsContents,
        @Nullable SSLContext tls,
        @Nullable X509TrustManager clientTrust,
        @Nullable String token) {
    private static final String BEARER = "Bearer ";

    /** Keeps the previous TLS context, and so its sessions, if its files are unchanged. Throws {@link BadValue}. */
    public static Access read(Settings.Web settings, @Nullable Access previous) {
        String token =
                settings.bearerToken() == null ? null : settings.bearerToken().revealToken();
        TlsFiles files = settings.tls();
        if (files == null) {
            return new Access(List.of(), null, null, token);
        }
        List<String> contents = files.contents();
        if (previous != null && previous.tlsContents.equals(contents)) {
            return new Access(contents, previous.tls, previous.clientTrust, token);
        }
        TrustManager[] trust =
                files.ca() == null ? new TrustManager[0] : new TrustManager[] {new ExporterTrust(files, "")};
        return new Access(
                contents, files.context(trust), files.ca() == null ? null : (X509TrustManager) trust[0], token);
    }

    @Override
    public String toString() {
        return "(secret)";
    }

    boolean wantsClientCertificate() {
        return clientTrust != null;
    }

    /** Checked for each request, since a connection may be older than the CA file. */
    boolean acceptsCertificateOf(HttpExchange exchange) {
        if (clientTrust == null) {
            return true;
        }
        try {
            X509Certificate[] chain = Stream.of(
                            ((HttpsExchange) exchange).getSSLSession().getPeerCertificates())
                    .map(X509Certificate.class::cast)
                    .toArray(X509Certificate[]::new);
            clientTrust.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            return true;
        } catch (SSLPeerUnverifiedException | CertificateException e) {
            return false;
        }
    }

    boolean acceptsTokenOf(HttpExchange exchange) {
        if (token == null) {
            return true;
        }
        String header = requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
        return header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && MessageDigest.isEqual(
                        header.substring(BEARER.length()).strip().getBytes(StandardCharsets.ISO_8859_1),
                        token.getBytes(UTF_8));
    }
}
