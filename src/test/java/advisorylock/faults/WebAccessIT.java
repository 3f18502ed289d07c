package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.CertificateAuthority.Identity;
import advisorylock.harness.Exporter;
import advisorylock.harness.Programs;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import advisorylock.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class WebAccessIT {
    private static final List<String> GUARDED =
            List.of("/", "/metrics", "/api/v1/locks", "/api/v1/history", "/api/v1/suggest", "/api/v1/state");

    private final CertificateAuthority ca = new CertificateAuthority();
    private final Identity server = ca.issue("127.0.0.1");

    @Test
    void certificateAndTokenGuardAllButTheProbesAndRotateWithoutASignal() {
        Path token = Scratch.file("token", "first-secret\n");
        Path clientCa = Scratch.file("clients.pem", Members.read(ca.caFile()));
        String config = Https.config(
                server, "bearer-token-file = \"" + token + "\"", "tls.client-ca-file = \"" + clientCa + "\"");
        try (Exporter exporter = Planted.command(config).start()) {
            Https scraper = new Https(exporter, ca.caFile(), ca.issue("prometheus"));
            Https anonymous = new Https(exporter, ca.caFile(), null);
            anonymous.awaitStatus("/-/healthy", "", 200);
            assertThat(anonymous.status("/-/ready", "")).isEqualTo(200);
            for (String path : GUARDED) {
                assertThat(anonymous.status(path, "first-secret")).isEqualTo(403);
                assertThat(scraper.status(path, "")).isEqualTo(401);
                assertThat(scraper.status(path, "wrong-secret")).isEqualTo(401);
                assertThat(scraper.status(path, "first-secret")).isEqualTo(200);
            }

            Members.replace(token, "");
            Wait.patiently().until(() -> exporter.log().contains("keeps its last good"));
            assertThat(scraper.status("/metrics", "")).isEqualTo(401);
            Members.replace(token, "second-secret");
            scraper.awaitStatus("/metrics", "second-secret", 200);
            assertThat(scraper.status("/metrics", "first-secret")).isEqualTo(401);

            CertificateAuthority next = new CertificateAuthority();
            Identity renewed = next.issue("127.0.0.1");
            Members.replace(server.certFile(), Members.read(renewed.certFile()));
            Members.replace(server.keyFile(), Members.read(renewed.keyFile()));
            Members.replace(clientCa, Members.read(next.caFile()));
            // Its connection is older than the change.
            scraper.awaitStatus("/metrics", "second-secret", 403);
            new Https(exporter, next.caFile(), next.issue("prometheus")).awaitStatus("/metrics", "second-secret", 200);
            Planted.assertHidden(exporter.log());
        }
    }

    @Test
    void scraperThatConnectedBeforeCertificatesWereAskedForIsNotLockedOut() {
        try (Exporter exporter = Planted.command(Https.config(server)).start()) {
            Https scraper = new Https(exporter, ca.caFile(), ca.issue("prometheus"));
            scraper.awaitStatus("/metrics", "", 200);
            exporter.writeConfig(Https.config(server, "tls.client-ca-file = \"" + ca.caFile() + "\""));
            exporter.signal("HUP");
            new Https(exporter, ca.caFile(), null).awaitStatus("/metrics", "", 403);
            scraper.awaitStatus("/metrics", "", 200);
        }
    }

    @Test
    void takesEachFormOfKeyThatOpensslAndCertManagerWrite() {
        Path rsa = openssl("genpkey -algorithm RSA");
        Path ec = openssl("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384");
        List<Path> keys = List.of(
                rsa,
                openssl("pkey -traditional -in " + rsa),
                ec,
                openssl("pkey -traditional -in " + ec),
                openssl("ecparam -genkey -name prime256v1"),
                openssl("ecparam -genkey -name secp521r1 -noout"),
                openssl("genpkey -algorithm ED25519"),
                openssl("genpkey -algorithm RSA-PSS"),
                openssl("pkey -text -in " + rsa),
                Scratch.file("crlf.pem", Members.read(rsa).replace("\n", "\r\n")));
        try (Exporter exporter = Planted.command(Https.config(server)).start()) {
            new Https(exporter, ca.caFile(), null).awaitStatus("/metrics", "", 200);
            keys.forEach(key -> assertServes(exporter, new Identity(selfSigned(key), key)));
            Path both = Scratch.file("both.pem", Members.read(ec) + Members.read(selfSigned(ec)));
            assertServes(exporter, new Identity(both, both));
        }
    }

    @Test
    void keyThatIsEncryptedOrAnotherCertificatesIsRefusedWithoutBeingShown() {
        String encrypt = "pkey -aes256 -passout pass:key-secret -in " + server.keyFile();
        Map.of(
                        openssl(encrypt), "no unencrypted PEM private key",
                        openssl(encrypt + " -traditional"), "no unencrypted PEM private key",
                        openssl("genpkey -algorithm ED25519"), "is not the key of")
                .forEach((key, complaint) -> {
                    Result result = Planted.command(Https.config(new Identity(server.certFile(), key)))
                            .run();
                    assertThat(result.exitCode()).isEqualTo(2);
                    assertThat(result.output()).contains(complaint).doesNotContain("PRIVATE KEY");
                });
    }

    private static void assertServes(Exporter exporter, Identity identity) {
        exporter.writeConfig(Https.config(identity));
        exporter.signal("HUP");
        Https client = new Https(exporter, identity.certFile(), null);
        Wait.patiently()
                .failFast(() -> assertThat(exporter.logLines("level=error")).isEmpty())
                .ignoreExceptions()
                .until(() -> client.status("/metrics", "") == 200);
    }

    private static Path selfSigned(Path key) {
        return openssl("req -x509 -subj /CN=exporter -addext subjectAltName=IP:127.0.0.1 -key " + key);
    }

    private static Path openssl(String arguments) {
        return Scratch.file(
                "openssl.pem",
                Programs.run("openssl", arguments.split(" ", -1)).orFail().stdout());
    }
}
