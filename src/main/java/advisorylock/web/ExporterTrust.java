package advisorylock.web;

import static java.util.Objects.requireNonNull;

import advisorylock.config.BadValue;
import advisorylock.config.TlsFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Decides which certificates the web port and {@link ExporterClient} accept. Exporters with one configuration share a
 * certificate, so each trusts its own key, and a renewal: a certificate for the same name from a known CA.
 */
final class ExporterTrust implements X509TrustManager {
    /** Many unrelated certificates carry these names, so they do not identify a renewal. */
    private static final Set<String> LOOPBACK_NAMES = Set.of("localhost", "127.0.0.1", "0:0:0:0:0:0:0:1");

    private static final Set<Integer> DNS_AND_IP_NAME_TYPES = Set.of(2, 7);

    private final List<X509Certificate> ownChain;
    private final List<X509TrustManager> authorities = new ArrayList<>();
    private final @Nullable X509TrustManager clientCa;
    private final String serverHost;

    /** The host is the one in the URL that a client asks for, and is empty for the web port itself. */
    ExporterTrust(@Nullable TlsFiles files, String serverHost) {
        this.serverHost = serverHost.toLowerCase(Locale.ROOT);
        clientCa = files == null || files.ca() == null ? null : trusting(files.ca());
        if (files == null) {
            ownChain = List.of();
            return;
        }
        Path certificate = requireNonNull(files.certificate());
        X509TrustManager own = trusting(certificate);
        ownChain = List.of(own.getAcceptedIssuers());
        authorities.add(own);
        if (clientCa != null) {
            authorities.add(clientCa);
        }
        // This is where cert-manager puts the issuer.
        Path issuer = certificate.resolveSibling("ca.crt");
        if (Files.isRegularFile(issuer)) {
            try {
                authorities.add(trusting(issuer));
            } catch (BadValue e) {
                // The configuration does not name this file, so it may be empty or anything else.
            }
        }
    }

    /** Null stands for the system's CAs. */
    private static X509TrustManager trusting(@Nullable Path caFile) {
        return (X509TrustManager) new TlsFiles(caFile, null, null).trustManagers()[0];
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        if (ownChain.stream().anyMatch(own -> own.getPublicKey().equals(chain[0].getPublicKey()))) {
            return;
        }
        if (!hasExpectedName(chain[0])) {
            throw new CertificateException(
                    "its certificate is neither for " + serverHost + " nor for a name in web.tls.cert-file");
        }
        for (X509TrustManager authority : authorities) {
            try {
                authority.checkServerTrusted(chain, authType);
                return;
            } catch (CertificateException e) {
                // Another CA may know it. The system's come last, since they are slow to load.
            }
        }
        if (serverHost.isEmpty()) {
            throw new CertificateException("a client must have a certificate from a CA that is configured");
        }
        trusting(null).checkServerTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        try {
            requireNonNull(clientCa).checkClientTrusted(chain, authType);
        } catch (CertificateException e) {
            // Another exporter shows its server certificate. UNKNOWN is the JDK's name for the key exchange of TLS 1.3.
            checkServerTrusted(chain, "UNKNOWN");
        }
    }

    /** None is announced, or an exporter would withhold a certificate that is not from the client CA. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    private boolean hasExpectedName(X509Certificate certificate) throws CertificateException {
        Set<String> expected = new HashSet<>();
        for (X509Certificate own : ownChain) {
            expected.addAll(namesOf(own));
        }
        expected.removeAll(LOOPBACK_NAMES);
        expected.add(serverHost);
        expected.add(serverHost.replaceFirst("^[^.]+(?=\\..*[a-z])", "*"));
        return namesOf(certificate).stream().anyMatch(name -> !name.isEmpty() && expected.contains(name));
    }

    private static List<String> namesOf(X509Certificate certificate) throws CertificateException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        return names == null
                ? List.of()
                : names.stream()
                        .filter(name -> DNS_AND_IP_NAME_TYPES.contains(name.get(0)))
                        .map(name -> name.get(1).toString().toLowerCase(Locale.ROOT))
                        .toList();
    }
}
