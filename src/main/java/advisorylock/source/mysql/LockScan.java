package advisorylock.source.mysql;

import static java.util.Objects.requireNonNullElse;

import advisorylock.lock.Engine;
import advisorylock.lock.Grant;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.source.mysql.Schema.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One pass over {@code metadata_locks}. A pass is not a snapshot: a lock that changes hands meanwhile can show twice,
 * so of rows that cannot both be true only one is kept. Names are compared here, as the column's collation would
 * confuse different locks.
 */
final class LockScan {

    /** The scan's own lock on the table is the canary: where that does not show, neither would the others. */
    private static final String CANARY = "(OBJECT_TYPE = 'TABLE' AND OBJECT_NAME = 'metadata_locks')";

    private static final String LOCKS = "OBJECT_TYPE IN ('USER LEVEL LOCK', 'LOCKING SERVICE')";

    /** NULL for nearly every row, which is cheaper on both ends than four more columns. */
    private static final String ODDITY = """
            IF(OBJECT_SCHEMA IS NULL AND LOCK_STATUS = 'GRANTED', NULL,
               CONCAT(LEFT(OBJECT_TYPE, 1), LEFT(LOCK_STATUS, 2), LEFT(LOCK_TYPE, 1), IFNULL(OBJECT_SCHEMA, '')))""";

    /** The thread is the Performance Schema's id of the session. */
    record Row(long thread, Grant grant, Mode mode) {}

    /** What only one row can be true of: an exclusive name, or else one session's possession of a key. */
    private record Possession(Key key, long thread, Mode mode, long instance) {}

    private final Login login;
    private final Map<Object, Row> granted = new LinkedHashMap<>();
    private final Map<Long, Row> pending = new LinkedHashMap<>();
    private int rows;
    private boolean sawCanary;
    private boolean truncated;

    private LockScan(Login login) {
        this.login = login;
    }

    static LockScan run(Connection connection, Login login, int maxLocks) throws SQLException {
        LockScan scan = new LockScan(login);
        // Room for the canaries of a few exporters.
        int limit = maxLocks + 16;
        scan.read(connection, LOCKS + " OR " + CANARY + " LIMIT " + limit, maxLocks);
        if (scan.rows == limit) {
            // Waiters may have filled the limit, or been cut off by it.
            scan.read(connection, "(" + LOCKS + " AND LOCK_STATUS = 'PENDING') OR " + CANARY, maxLocks);
            if (!scan.truncated) {
                scan.read(connection, LOCKS + " AND LOCK_STATUS = 'GRANTED' LIMIT " + (maxLocks + 1), maxLocks);
            }
        }
        scan.dropRowsOvertakenByTheirSession();
        return scan;
    }

    private void read(Connection connection, String condition, int maxLocks) throws SQLException {
        // MySQL's instance is an address that is reused at once, and so reveals nothing.
        boolean numbered = login.engine() == Engine.MARIADB;
        String columns =
                "OWNER_THREAD_ID, OWNER_EVENT_ID, OBJECT_NAME, " + ODDITY + (numbered ? ", OBJECT_INSTANCE_BEGIN" : "");
        login.schema().select(connection, Table.METADATA_LOCKS, columns, condition, row -> {
            rows++;
            String oddity = requireNonNullElse(row.getString(4), "UGRE");
            if (oddity.charAt(0) == 'T') {
                sawCanary = true;
                return;
            }
            String name = requireNonNullElse(row.getString(3), "");
            boolean service = oddity.charAt(0) == 'L';
            Key key = service ? Key.service(oddity.substring(4), name) : Key.named(login.nameForm(), name);
            Row lock = new Row(
                    row.getLong(1),
                    new Grant(key, row.getLong(2), numbered ? row.getLong(5) : 0),
                    service && oddity.charAt(3) == 'S' ? Mode.SHARED : Mode.EXCLUSIVE);
            if (oddity.startsWith("GR", 1)) {
                grant(lock, maxLocks);
            } else if (oddity.startsWith("PE", 1)) {
                pending.merge(lock.thread, lock, LockScan::later);
            }
        });
    }

    private void grant(Row row, int maxLocks) {
        Key key = row.grant.key();
        boolean service = key.form() == Key.Form.SERVICE;
        Object possession =
                service || key.isAmbiguous() ? new Possession(key, row.thread, row.mode, row.grant.instance()) : key;
        if (granted.size() >= maxLocks && !granted.containsKey(possession)) {
            truncated = true;
            return;
        }
        // The locking service has a row for each acquisition, and the hold began with the first.
        granted.merge(possession, row, service ? LockScan::earlier : LockScan::later);
    }

    private static Row later(Row first, Row second) {
        return first.thread == second.thread && first.grant.order() > second.grant.order() ? first : second;
    }

    private static Row earlier(Row first, Row second) {
        return first.grant.order() <= second.grant.order() ? first : second;
    }

    /** A session never waits for a name that it holds. */
    private void dropRowsOvertakenByTheirSession() {
        pending.values().removeIf(wait -> {
            Row hold = granted.get(wait.grant.key());
            if (hold == null || hold.thread != wait.thread) {
                return false;
            }
            boolean waitIsOlder = wait.grant.order() <= hold.grant.order();
            if (!waitIsOlder) {
                granted.remove(wait.grant.key());
            }
            return waitIsOlder;
        });
    }

    Collection<Row> granted() {
        return granted.values();
    }

    Collection<Row> pending() {
        return pending.values();
    }

    /** For a user-level name that is not ambiguous. */
    boolean showsHolderOf(Key key) {
        return granted.containsKey(key);
    }

    boolean sawCanary() {
        return sawCanary;
    }

    boolean isTruncated() {
        return truncated;
    }
}
