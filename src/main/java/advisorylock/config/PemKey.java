package advisorylock.config;

import com.hierynomus.asn1.ASN1InputStream;
import com.hierynomus.asn1.ASN1OutputStream;
import com.hierynomus.asn1.encodingrules.der.DERDecoder;
import com.hierynomus.asn1.encodingrules.der.DEREncoder;
import com.hierynomus.asn1.types.constructed.ASN1Sequence;
import com.hierynomus.asn1.types.primitive.ASN1Integer;
import com.hierynomus.asn1.types.string.ASN1OctetString;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a private key in PKCS #8, PKCS #1 or SEC 1 form. */
final class PemKey {
    /** An encrypted key has another label or, in the older forms, headers with a hyphen, so it does not match. */
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN (RSA |EC )?PRIVATE KEY-----([^-]++)-----END");

    private PemKey() {}

    /** Refuses a key that is not the certificate's, as happens halfway through a rotation. */
    static PrivateKey read(Path file, X509Certificate certificate) {
        PublicKey certified = certificate.getPublicKey();
        try {
            PrivateKey key = KeyFactory.getInstance(certified.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(pkcs8(file, certified)));
            if (arePair(key, certified)) {
                return key;
            }
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            // A key of another algorithm cannot be told from a damaged one.
        }
        throw new BadValue(file + " is not the key of the first certificate in cert-file, or is damaged");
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

    private static byte[] pkcs8(Path file, PublicKey certified) throws IOException {
        Matcher block = BLOCK.matcher(TextFile.read(file));
        if (!block.find()) {
            throw new BadValue(
                    file + " has no unencrypted PEM private key; convert it with \"openssl pkey -in OLD -out NEW\"");
        }
        byte[] key = Base64.getMimeDecoder().decode(block.group(2));
        if (block.group(1) == null) {
            return key;
        }
        // The JDK reads only PKCS #8, which is either older form behind the algorithm that the certificate names too.
        ASN1Sequence publicKey = new ASN1InputStream(new DERDecoder(), certified.getEncoded()).readObject();
        ByteArrayOutputStream wrapped = new ByteArrayOutputStream();
        new ASN1OutputStream(new DEREncoder(), wrapped)
                .writeObject(new ASN1Sequence(List.of(new ASN1Integer(0), publicKey.get(0), new ASN1OctetString(key))));
        return wrapped.toByteArray();
    }
}
