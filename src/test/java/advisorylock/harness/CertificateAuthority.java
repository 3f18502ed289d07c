package advisorylock.harness;

import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A throwaway CA that issues PEM files, as in {@code launcher.start(ca.serverSettings(engine, "127.0.0.1"))}. */
public final class CertificateAuthority {
    private final X500Name name = new X500Name("CN=Test CA " + System.nanoTime());
    private final KeyPair keys = newKeys();
    private final Path caFile =
            Scratch.file("ca.pem", certify(name, keys, Extension.basicConstraints, new BasicConstraints(true)));

    /** A certificate and its PKCS #8 key, which a server may read. */
    public record Identity(Path certFile, Path keyFile) {}

    public Path caFile() {
        return caFile;
    }

    /** An identity for these host names or addresses. The first is also the common name, as a client needs. */
    public Identity issue(String... names) {
        KeyPair subjectKeys = newKeys();
        GeneralNames alternatives = new GeneralNames(Arrays.stream(names)
                .map(host ->
                        new GeneralName(IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host))
                .toArray(GeneralName[]::new));
        String certificate =
                certify(new X500Name("CN=" + names[0]), subjectKeys, Extension.subjectAlternativeName, alternatives);
        String key = pem(Unchecked.get(() -> new JcaPKCS8Generator(subjectKeys.getPrivate(), null)));
        return new Identity(Scratch.file("cert.pem", certificate), Scratch.serverFile("key.pem", key));
    }

    /** The settings of a server that offers TLS under these names, and trusts this CA's clients. */
    public String[] serverSettings(Engine engine, String... names) {
        Identity server = issue(names);
        String suffix = engine.isPostgres() ? "_file=" : "=";
        return new String[] {
            // MySQL turns TLS on by itself, and since 8.4 has no such switch.
            engine == Engine.MYSQL ? "loose-auto_generate_certs=OFF" : "ssl=ON",
            "ssl_ca" + suffix + caFile,
            "ssl_cert" + suffix + server.certFile(),
            "ssl_key" + suffix + server.keyFile()
        };
    }

    private String certify(X500Name subject, KeyPair subjectKeys, ASN1ObjectIdentifier extension, ASN1Encodable value) {
        Instant now = Instant.now();
        return pem(Unchecked.get(() -> new JcaX509v3CertificateBuilder(
                        name,
                        BigInteger.valueOf(System.nanoTime()).abs(),
                        Date.from(now.minus(Duration.ofDays(1))),
                        Date.from(now.plus(Duration.ofDays(1))),
                        subject,
                        subjectKeys.getPublic())
                .addExtension(extension, false, value)
                .build(new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate()))));
    }

    private static KeyPair newKeys() {
        KeyPairGenerator generator = Unchecked.get(() -> KeyPairGenerator.getInstance("RSA"));
        generator.initialize(2048);
        return generator.generateKeyPair();
    }

    private static String pem(Object content) {
        StringWriter text = new StringWriter();
        Unchecked.run(() -> {
            try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
                writer.writeObject(content);
            }
        });
        return text.toString();
    }
}
