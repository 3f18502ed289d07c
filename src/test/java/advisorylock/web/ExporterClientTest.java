package advisorylock.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.config.Address;
import advisorylock.config.Secret;
import advisorylock.config.Settings;
import advisorylock.config.TlsFiles;
import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.CertificateAuthority.Identity;
import advisorylock.harness.Wait;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;

/** Who is given the token, and whose certificate the web port takes for another exporter's. */
class ExporterClientTest {
    private static final CertificateAuthority CA = new CertificateAuthority();
    private static final CertificateAuthority OTHER_CA = new CertificateAuthority();
    private static final Identity OWN = CA.issue("locks.svc", "localhost");
    private static final Identity RENEWED = CA.issue("locks.svc");
    private static final Identity NEIGHBOUR = CA.issue("billing.svc", "localhost");
    private static final Identity UNKNOWN_ISSUER = OTHER_CA.issue("locks.svc", "peers.svc");

    private final List<String> tokensSeen = new CopyOnWriteArrayList<>();

    @Test
    void ourOwnCertificateNeedsNoCaAndNoMatchingName() throws IOException {
        assertThat(ask(OWN, null, "/")).isEqualTo("hello");
        assertThat(tokensSeen).containsExactly("Bearer a-secret");
    }

    @Test
    void aKnownCaVouchesForOurOwnNameAndForTheNameInTheUrl() throws IOException {
        for (Identity server : List.of(RENEWED, CA.issue("*.svc"))) {
            assertThat(ask(server, CA.caFile(), "/")).isEqualTo("hello");
        }
    }

    @Test
    void anyOtherServerNeverSeesTheToken() {
        for (Identity server : List.of(NEIGHBOUR, UNKNOWN_ISSUER)) {
            assertThatThrownBy(() -> ask(server, CA.caFile(), "/")).isInstanceOf(SSLHandshakeException.class);
        }
        assertThat(tokensSeen).isEmpty();
    }

    @Test
    void aRedirectIsNotFollowed() {
        assertThatThrownBy(() -> ask(OWN, null, "/moved")).hasMessageContaining("302");
        assertThat(tokensSeen).hasSize(1);
    }

    @Test
    void theTokenIsNotSentWithoutTlsAndASilentServerCostsOnlyTheTimeout() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "://127.0.0.1:" + silent.getLocalPort();
            assertThatThrownBy(() -> client(null).get(URI.create("http" + address), "/", Wait.LIMIT, InputStream::read))
                    .hasMessageContaining("not sent without TLS");
            assertThatThrownBy(() -> client(null)
                            .get(URI.create("https" + address), "/", Duration.ofMillis(50), InputStream::read))
                    .isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void thePortAcceptsItsOwnCertificateFromAClientButNoOtherStranger() throws CertificateException {
        CertificateAuthority clientCa = new CertificateAuthority();
        ExporterTrust trust = new ExporterTrust(new TlsFiles(clientCa.caFile(), OWN.certFile(), OWN.keyFile()), "");
        trust.checkClientTrusted(chain(OWN), "RSA");
        trust.checkClientTrusted(chain(clientCa.issue("prometheus")), "RSA");
        for (Identity stranger : List.of(NEIGHBOUR, UNKNOWN_ISSUER)) {
            assertThatThrownBy(() -> trust.checkClientTrusted(chain(stranger), "RSA"))
                    .isInstanceOf(CertificateException.class);
        }
    }

    private static X509Certificate[] chain(Identity identity) {
        return ((X509TrustManager) new TlsFiles(identity.certFile(), null, null).trustManagers()[0])
                .getAcceptedIssuers();
    }

    private static ExporterClient client(Path ca) {
        return new ExporterClient(new Settings.Web(
                new Address("", 0), new TlsFiles(ca, OWN.certFile(), OWN.keyFile()), new Secret("a-secret", null)));
    }

    private String ask(Identity identity, Path ca, String path) throws IOException {
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
        server.setHttpsConfigurator(new HttpsConfigurator(
                new TlsFiles(null, identity.certFile(), identity.keyFile()).context(new TrustManager[0])));
        server.createContext("/", exchange -> {
            try (exchange) {
                tokensSeen.add(exchange.getRequestHeaders().getFirst("Authorization"));
                exchange.getResponseHeaders().set("Location", "/");
                Answer.text(exchange.getRequestURI().getPath().equals("/") ? 200 : 302, "hello")
                        .sendTo(exchange);
            }
        });
        server.start();
        try {
            URI url = URI.create("https://peers.svc:" + server.getAddress().getPort());
            return client(ca)
                    .get(url, "127.0.0.1", path, Wait.LIMIT, body -> new String(body.readAllBytes(), UTF_8).strip());
        } finally {
            server.stop(0);
        }
    }
}
