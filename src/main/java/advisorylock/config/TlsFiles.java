package advisorylock.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** PEM files for one end of a TLS connection. Each call reads them anew, and throws {@link BadValue} if that fails. */
public record TlsFiles(
        @Nullable Path ca,
        @Nullable Path certificate,
        @Nullable Path key) {
    private static final char[] NO_PASSWORD = {};

    /** Trusts the CA file or, without one, the system's store. */
    public TrustManager[] trustManagers() {
        try {
            KeyStore store = null;
            if (ca != null) {
                store = emptyStore();
                for (X509Certificate authority : certificates(ca)) {
                    store.setCertificateEntry("ca" + store.size(), authority);
                }
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return factory.getTrustManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw new BadValue("the trusted certificates cannot be used: " + e.getMessage());
        }
    }

    /** Presents the certificate, if there is one, and judges the other end with the given managers. */
    public SSLContext context(TrustManager[] trust) {
        try {
            KeyManager[] keys = {};
            if (certificate != null && key != null) {
                List<X509Certificate> chain = certificates(certificate);
                KeyStore store = emptyStore();
                store.setKeyEntry(
                        "own", PemKey.read(key, chain.get(0)), NO_PASSWORD, chain.toArray(X509Certificate[]::new));
                KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
                factory.init(store, NO_PASSWORD);
                keys = factory.getKeyManagers();
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys, trust, null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new BadValue(certificate + " and its key cannot be used: " + e.getMessage());
        }
    }

    /** Differs whenever any of the files does. */
    public List<String> contents() {
        return Stream.of(ca, certificate, key)
                .filter(Objects::nonNull)
                .map(TextFile::read)
                .toList();
    }

    TlsFiles validated() {

        if (ca != null) {
            certificates(ca);
        }
        if (certificate != null) {
            context(new TrustManager[0]);
        }
        return this;
    }

    /** JKS, since PKCS #12 would spend thousands of hash rounds on a store that never leaves memory. */
    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static List<X509Certificate> certificates(Path file) {
        // The file may hold the key as well.
        Matcher block = Pattern.compile("-----BEGIN CERTIFICATE-----[^-]++-----END CERTIFICATE-----")
                .matcher(TextFile.read(file));
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            while (block.find()) {
                certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(
                                new ByteArrayInputStream(block.group().getBytes(UTF_8))));
            }
        } catch (CertificateException e) {
            throw new BadValue(file + " has a damaged certificate");
        }
        if (certificates.isEmpty()) {
            throw new BadValue(file + " has no PEM certificate (-----BEGIN CERTIFICATE-----)");
        }
        return certificates;
    }
}
