package advisorylock.rule;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Key;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The PostgreSQL keys that client libraries derive from a lock's name. */
final class NameHashes {
    /** Applications lock row ids, and pairs of a small type and a row id. A hash that looks like one is left out. */
    private static final long SMALLEST_NUMBER = 1 << 20;

    private static final int SMALLEST_FIRST_OF_PAIR = 128;
    private static final int MAX_PACKED_CHARACTERS = 9;

    private NameHashes() {}

    static List<Key> of(String name) {
        int crc = (int) crc32(name);
        ByteBuffer sha1 = digest("SHA-1", name);
        return Stream.of(
                        Key.number(crc), // django-pglocks
                        Key.number(Integer.toUnsignedLong(crc)), // Symfony Lock
                        Key.pair(crc & Integer.MAX_VALUE, 0), // with_advisory_lock
                        Key.number(digest("MD5", name).getLong()), // GoodJob
                        Key.number(digest("SHA-256", name).order(LITTLE_ENDIAN).getLong()), // django-pglock
                        Key.pair(sha1.getChar(0), sha1.getChar(2)), // Yii
                        distributedLock(name),
                        Key.number(fnv1(name, 0x811C9DC5L, 0x01000193L) & 0xFFFFFFFFL), // Atlas
                        Key.number(fnv1(name, 0xCBF29CE484222325L, 0x100000001B3L))) // Coder, River
                .filter(NameHashes::isDistinctive)
                .toList();
    }

    private static boolean isDistinctive(Key key) {
        return key.form() == Key.Form.PAIR
                ? key.first() < 0 || key.first() >= SMALLEST_FIRST_OF_PAIR
                : key.number() <= -SMALLEST_NUMBER || key.number() >= SMALLEST_NUMBER;
    }

    /** .NET's DistributedLock packs a short ASCII name into a pair: seven bits a character, a zero, and then ones. */
    private static Key distributedLock(String name) {
        if (name.length() > MAX_PACKED_CHARACTERS || name.chars().anyMatch(c -> c > 0x7F)) {
            return Key.number(digest("SHA-1", name).order(LITTLE_ENDIAN).getLong());
        }
        long characters = name.chars().asLongStream().reduce(0, (bits, c) -> bits << 7 | c);
        int padding = 7 * (MAX_PACKED_CHARACTERS - name.length());
        long packed = characters << (padding + 1) | ((1L << padding) - 1);
        return Key.pair((int) (packed >> 32), (int) packed);
    }

    private static long fnv1(String name, long offsetBasis, long prime) {
        long hash = offsetBasis;
        for (byte b : name.getBytes(UTF_8)) {
            hash = (hash * prime) ^ Byte.toUnsignedInt(b);
        }
        return hash;
    }

    static long crc32(String text) {
        CRC32 crc = new CRC32();
        crc.update(text.getBytes(UTF_8));
        return crc.getValue();
    }

    static ByteBuffer digest(String algorithm, String text) {
        try {
            return ByteBuffer.wrap(MessageDigest.getInstance(algorithm).digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
