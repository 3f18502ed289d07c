package advisorylock.source.mysql;

import advisorylock.lock.Engine;
import java.util.zip.CRC32;

/**
 * A count and a checksum of all lock rows, which the server and the exporter compute alike. While it stays the same,
 * the rows need not be sent again.
 */
final class LockRowsFingerprint {
    /** A prime, by which MariaDB's serial numbers are brought into the range of the other terms. */
    private static final long INSTANCE_MODULUS = 2_147_483_629;

    private final CRC32 crc = new CRC32();
    private int rows;
    private long checksum;

    /**
     * Each name's CRC is multiplied by an odd number that stands for the rest of its row. A plain XOR of CRCs would be
     * linear, so that job0 and job1 gave the same as job2 and job3. MySQL's instance is an address that is reused at
     * once, and so is left out.
     */
    static String checksumSql(Engine engine) {
        String instance = engine == Engine.MARIADB ? " + OBJECT_INSTANCE_BEGIN % " + INSTANCE_MODULUS : "";
        return "CRC32(OBJECT_NAME) * (((OWNER_THREAD_ID * 40503 + OWNER_EVENT_ID * 128 + ASCII(LOCK_STATUS)" + instance
                + ") & 0x7FFFFFFF) * 2 + 1)";
    }

    void add(byte[] name, long thread, long order, byte statusInitial, long instance) {
        crc.reset();
        crc.update(name);
        long rest = thread * 40503 + order * 128 + statusInitial + instance % INSTANCE_MODULUS;
        checksum ^= crc.getValue() * ((rest & 0x7FFFFFFF) * 2 + 1);
        rows++;
    }

    int rows() {
        return rows;
    }

    boolean matches(long otherRows, long otherChecksum) {
        return rows == otherRows && checksum == otherChecksum;
    }

    boolean matches(LockRowsFingerprint other) {
        return matches(other.rows, other.checksum);
    }
}
