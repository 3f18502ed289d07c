package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Engine;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.source.mysql.PerformanceSchema.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One look at {@code metadata_locks}. It is not a snapshot: a lock that changes hands meanwhile can show twice,
 * so of rows that cannot both be true only one is kept. Names are compared here, as the column's collation would
 * confuse different locks.
 */
final class LockScan {

    /** The scan's own lock on the table is the canary: where that does not show, neither would the others. */
    private static final String CANARY =
            "(OBJECT_TYPE = 'TABLE' AND OBJECT_SCHEMA = 'performance_schema' AND OBJECT_NAME = 'metadata_locks')";

    private static final String USER_LEVEL = "OBJECT_TYPE = 'USER LEVEL LOCK'";
    private static final String SERVICE = "OBJECT_TYPE = 'LOCKING SERVICE'";

    private static final byte[] GRANTED = "GRANTED".getBytes(UTF_8);
    private static final byte[] PENDING = "PENDING".getBytes(UTF_8);

    /** Room in a pass for the canaries of a few exporters. */
    private static final int SPARE_ROWS = 16;

    /** The thread is the Performance Schema's id of the session. */
    record Row(long thread, Acquisition grant, Mode mode) {
        boolean isSameAs(Row other) {
            return thread == other.thread && mode == other.mode && grant.equals(other.grant);
        }
    }

    /** A session, as the holder of keys of one form in one mode. */
    record Holder(long thread, Mode mode, Key.Form form) {}

    /** What only one row can be true of: an exclusive name, or else one session's possession of a key. */
    private record Possession(Key key, long thread, Mode mode, long instance) {}

    private final ConnectionInfo info;
    private final long ownThread;
    private final GrantedRows granted;
    private final Map<Long, Row> pending = new LinkedHashMap<>();
    private Map<Holder, List<Acquisition>> grants = Map.of();
    private int rows;
    private boolean sawCanary;
    private boolean truncated;

    private LockScan(ConnectionInfo info, long ownThread, GrantedRows granted) {
        this.info = info;
        this.ownThread = ownThread;
        this.granted = granted;
    }

    /** The result lasts until the rows are passed to another scan. */
    static LockScan run(Connection connection, ConnectionInfo info, GrantedRows granted, int maxLocks)
            throws SQLException {
        LockScan scan = new LockScan(info, info.thread(connection), granted);
        granted.beginScan();
        if (info.isMysql8OrLater()) {
            // An index serves only an equality, and then spares the server half of its work.
            scan.pass(connection, USER_LEVEL, maxLocks);
            scan.pass(connection, SERVICE, maxLocks);
            scan.pass(connection, CANARY, maxLocks);
        } else {
            scan.pass(connection, USER_LEVEL + " OR " + SERVICE + " OR " + CANARY, maxLocks);
        }
        granted.endScan();
        scan.dropRowsOvertakenByTheirSession();
        scan.grants = granted.byHolder();
        return scan;
    }

    private void pass(Connection connection, String types, int maxLocks) throws SQLException {
        int limit = maxLocks + SPARE_ROWS;
        rows = 0;
        read(connection, types, " LIMIT " + limit, maxLocks);
        if (rows == limit) {
            // The limit may have cut off waiters and the canary, or been filled by waiters.
            read(connection, types, " AND (LOCK_STATUS = 'PENDING' OR " + CANARY + ")", maxLocks);
            if (!truncated) {
                rows = 0;
                read(connection, types, " AND LOCK_STATUS = 'GRANTED' LIMIT " + limit, maxLocks);
                truncated |= rows == limit;
            }
        }
    }

    /** Only plain columns: an expression would cost the server more than sending them does. */
    private void read(Connection connection, String types, String rest, int maxLocks) throws SQLException {
        // MySQL's instance is an address that is reused at once, and so reveals nothing. MariaDB has no service.
        boolean mariadb = info.engine() == Engine.MARIADB;
        boolean mixed = !types.equals(USER_LEVEL);
        String columns = "OWNER_THREAD_ID, OWNER_EVENT_ID, OBJECT_NAME, LOCK_STATUS"
                + (!mixed ? "" : mariadb ? ", OBJECT_SCHEMA, OBJECT_INSTANCE_BEGIN" : ", OBJECT_SCHEMA, LOCK_TYPE");
        info.schema().select(connection, Table.METADATA_LOCKS, columns, "(" + types + ")" + rest, row -> {
            rows++;
            String name = row.text(3);
            String namespace = mixed && !row.isNull(5) ? row.text(5) : null;
            if ("performance_schema".equals(namespace) && name.equals("metadata_locks")) {
                // Another session's lock on the table may date from before recording was switched off.
                sawCanary |= ownThread == 0 || ownThread == row.number(1);
                return;
            }
            Key key = namespace == null ? Key.named(info.nameForm(), name) : Key.service(namespace, name);
            Mode mode = namespace != null && "SHARED".equals(row.text(6)) ? Mode.SHARED : Mode.EXCLUSIVE;
            Row lock = new Row(row.number(1), new Acquisition(key, row.number(2), mariadb ? row.number(6) : 0), mode);
            if (row.is(4, GRANTED)) {
                grant(lock, maxLocks);
            } else if (row.is(4, PENDING)) {
                pending.merge(lock.thread, lock, LockScan::later);
            }
        });
    }

    private void grant(Row row, int maxLocks) {
        Key key = row.grant.key();
        boolean service = key.form() == Key.Form.SERVICE;
        Object possession =
                service || key.isAmbiguous() ? new Possession(key, row.thread, row.mode, row.grant.instance()) : key;

        // The locking service has a row for each acquisition, and the hold began with the first.
        truncated |= !granted.add(possession, row, service ? LockScan::earlier : LockScan::later, maxLocks);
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

    Map<Holder, List<Acquisition>> grants() {
        return grants;
    }

    Collection<Row> pending() {
        return pending.values();
    }

    /** For a user-level name that is not ambiguous. */
    boolean showsHolderOf(Key key) {
        return granted.get(key) != null;
    }

    boolean sawCanary() {
        return sawCanary;
    }

    boolean isTruncated() {
        return truncated;
    }
}
