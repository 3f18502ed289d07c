package advisorylock.config;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.security.spec.PKCS8EncodedKeySpec;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;

/** Reads a private key in PKCS #8, PKCS #1 or SEC 1 form. */
final class PemKey {
    private PemKey() {}

    /** Refuses a key that is not the certificate's, as happens halfway through a rotation. */
    static PrivateKey read(Path file, X509Certificate certificate) {
        String algorithm = certificate.getPublicKey().getAlgorithm();
        try {
            PrivateKey key = KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8(file)));
            if (arePair(key, certificate.getPublicKey())) {
                return key;
            }
            throw mismatch(file);
        } catch (GeneralSecurityException e) {
            throw mismatch(file);
        }
    }

    private static boolean arePair(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        if (key instanceof RSAKey own && certified instanceof RSAKey other) {
            return own.getModulus().equals(other.getModulus());
        }
        Signature signature =
                Signature.getInstance(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : key.getAlgorithm());
        signature.initSign(key);
        signature.update(certified.getEncoded());
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        signature.update(certified.getEncoded());
        return signature.verify(signed);
    }

    private static BadValue mismatch(Path file) {
        return new BadValue(file + " is not the key of the first certificate in cert-file");
    }

    private static byte[] pkcs8(Path file) {
        try (PEMParser parser = new PEMParser(new StringReader(TextFile.read(file)))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                if (block instanceof PEMKeyPair pair) {
                    return pair.getPrivateKeyInfo().getEncoded();
                }
                if (block instanceof PrivateKeyInfo info) {
                    return info.getEncoded();
                }
            }
        } catch (IOException | IllegalStateException | IllegalArgumentException e) {
            throw new BadValue(file + " has a damaged PEM block");
        }
        throw new BadValue(
                file + " has no unencrypted PEM private key; convert it with \"openssl pkey -in OLD -out NEW\"");
    }
}
