package advisorylock.source.mysql;

import static java.util.Objects.requireNonNull;

import advisorylock.config.SampleRequest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code metadata_locks}. While many locks stay as they are, it asks only for their fingerprint. */
final class LockScanner {

    /** Compared as bytes: with the column's collation, MySQL 8 takes three times as long over the whole scan. */
    static final String ADVISORY =
            "CAST(OBJECT_TYPE AS BINARY) = 'USER LEVEL LOCK' OR CAST(OBJECT_TYPE AS BINARY) = 'LOCKING SERVICE'";

    /** Cheaper still, since both names have this length. Another such type would only have the rows read again. */
    private static final String MAY_BE_ADVISORY = "LENGTH(OBJECT_TYPE) = 15";

    private static final String CANARY =
            "OBJECT_NAME = 'metadata_locks' AND OBJECT_SCHEMA = 'performance_schema' AND OBJECT_TYPE = 'TABLE'";

    /** A fingerprint that differs costs the server a second scan, so it is tried only where it is likely to pay. */
    private static final int MIN_UNCHANGED_SCANS = 2;

    private static final int MIN_ROWS_FOR_FINGERPRINT = 200;

    private @Nullable LockScan latest;
    private LockRowsFingerprint fingerprint = new LockRowsFingerprint();
    private @Nullable SampleRequest latestRequest;
    private int unchangedScans;

    LockScan scan(ConnectionInfo info, SampleRequest request) throws SQLException {
        long ownThread = info.ownThread();
        LockScan previous = latest;
        if (previous != null
                && ownThread != 0
                && isWorthAFingerprint(previous, request)
                && hasSameFingerprint(info, ownThread)) {
            return previous;
        }
        LockScan scan = readRows(info, ownThread, request);
        if (previous == null && scan.isTruncated() && !scan.waitedForAndHeld().equals(scan.waitedFor())) {
            // A key was cut before its waiter's row came. A command that samples once has no next scan to mend that.
            return readRows(info, ownThread, request);
        }
        return scan;
    }

    @SuppressWarnings("ReferenceEquality") // each reload makes new rules
    private boolean isWorthAFingerprint(LockScan previous, SampleRequest request) {
        if (unchangedScans < MIN_UNCHANGED_SCANS || fingerprint.rows() < MIN_ROWS_FOR_FINGERPRINT) {
            return false;
        }
        SampleRequest before = requireNonNull(latestRequest);
        return previous.isTruncated()
                ? before.maxLocks() == request.maxLocks() && before.rules() == request.rules()
                : fingerprint.rows() <= request.maxLocks();
    }

    /** The query's own lock adds a row, but nothing to the checksum. Without it the count is wrong, as it should be. */
    private boolean hasSameFingerprint(ConnectionInfo info, long ownThread) throws SQLException {
        String columns = "COUNT(*), BIT_XOR((OWNER_THREAD_ID <> " + ownThread + ") * "
                + LockRowsFingerprint.checksumSql(info.engine()) + ")";
        PerformanceSchema.RowMapper<Boolean> isSame =
                row -> fingerprint.matches(row.getLong(1) - 1, Long.parseUnsignedLong(row.getString(2)));
        return info.schema()
                .list(Privilege.LOCKS, columns, MAY_BE_ADVISORY + orCanary(ownThread), isSame)
                .contains(true);
    }

    private LockScan readRows(ConnectionInfo info, long ownThread, SampleRequest request) throws SQLException {
        LockScan previous = latest;
        LockScanBuilder builder = new LockScanBuilder(info.nameForm(), request.maxLocks(), fingerprint.rows(), () -> {
            List<String> names = new ArrayList<>(request.rules().exactNames(info.nameForm()));
            if (previous != null) {
                previous.waitedFor().forEach(key -> names.add(key.name()));
            }
            return names;
        });
        info.schema().stream(
                Privilege.LOCKS, LockScanBuilder.columns(info.engine()), ADVISORY + orCanary(ownThread), builder::add);

        LockScan scan = builder.build(previous == null ? Map.of() : previous.held());
        boolean unchanged = scan.sawCanary()
                && !builder.sawServiceLock()
                && builder.fingerprint().matches(fingerprint);
        unchangedScans = unchanged ? unchangedScans + 1 : 0;
        fingerprint = builder.fingerprint();
        latestRequest = request;
        latest = scan;
        return scan;
    }

    /** Another session's lock on the table is no canary, since it may date from before recording was switched off. */
    private static String orCanary(long ownThread) {
        return " OR (" + (ownThread == 0 ? "" : "OWNER_THREAD_ID = " + ownThread + " AND ") + CANARY + ")";
    }
}
