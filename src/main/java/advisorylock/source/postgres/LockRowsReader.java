package advisorylock.source.postgres;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.PackedKeys;
import advisorylock.source.postgres.LockRows.Held;
import advisorylock.source.postgres.LockRows.ServerRow;
import advisorylock.source.postgres.LockRows.Waiting;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the results of one {@link LockQuery}. */
final class LockRowsReader {
    private static final int PID = 1;
    private static final int SIZE = 2;
    private static final int SPACE_AND_MODE = 3;
    private static final int DETAIL = 4;
    private static final int TRANSACTION = 5;
    private static final int WAIT_START = 6;
    private static final int CHECKSUM = 7;
    private static final int FINGERPRINT = 8;
    private static final int KEYS = 9;
    private static final int DATABASE = 10;

    /** Dimensions, flags, element type, length and lower bound. */
    private static final int ARRAY_HEADER_BYTES = 20;

    /** The server leaves room for a closing zero, and does not cut within a character. */
    private static final int STATEMENT_SLACK_BYTES = 4;

    private final Map<Long, long[]> knownKeys;
    private final Map<Long, long[]> keysByFingerprint = new HashMap<>();
    private final List<Held> held = new ArrayList<>();
    private final List<Waiting> waiting = new ArrayList<>();
    private final Map<String, Long> preparedXids = new HashMap<>();
    private final Map<Long, Backend> backends = new HashMap<>();
    private boolean showsOwnLock;

    LockRowsReader(Map<Long, long[]> knownKeys) {
        this.knownKeys = knownKeys;
    }

    LockRows read(ResultSet serverRow, ResultSet row, long startedAt, long finishedAt) throws SQLException {
        ServerRow server = server(serverRow);
        long checkpointerPid = 0;
        while (row.next()) {
            if (row.getInt(SIZE) > 0) {
                readGroup(row);
                continue;
            }
            Backend backend = Backend.read(row, DATABASE, server.statementCutAtBytes());
            backends.put(row.getLong(PID), backend);
            if (backend.type().equals("checkpointer")) {
                checkpointerPid = row.getLong(PID);
            }
        }
        return new LockRows(
                startedAt, finishedAt, server, held, waiting, preparedXids, backends, checkpointerPid, showsOwnLock);
    }

    /** The keys of this sample's large groups, which the next sample need not fetch again. */
    Map<Long, long[]> keysByFingerprint() {
        return keysByFingerprint;
    }

    private static ServerRow server(ResultSet row) throws SQLException {
        row.next();
        // A whole number of kilobytes has another unit, and is more than the query fetches.
        String tracked = row.getString(7);
        int trackedBytes = tracked.endsWith("kB") || tracked.endsWith("MB")
                ? Integer.MAX_VALUE
                : Integer.parseInt(tracked.replace("B", ""));
        return new ServerRow(
                Columns.micros(row, 1),
                Columns.micros(row, 2),
                !row.getBoolean(3),
                row.getLong(4) * (row.getLong(5) + row.getLong(6)),
                row.getLong(5),
                Math.min(Backend.MAX_STATEMENT_BYTES, trackedBytes - STATEMENT_SLACK_BYTES));
    }

    private void readGroup(ResultSet row) throws SQLException {
        long pid = row.getLong(PID);
        int spaceAndMode = row.getInt(SPACE_AND_MODE);
        boolean hasKeys = !row.wasNull();
        Mode mode = (byte) spaceAndMode == 'E' ? Mode.EXCLUSIVE : Mode.SHARED;
        String transaction = Columns.text(row, TRANSACTION);
        String detail = Columns.text(row, DETAIL);
        long waitStartMicros = Columns.micros(row, WAIT_START);
        if (detail.equals("key")) {
            List<Acquisition> key = keys(row, spaceAndMode);
            String target = spaceAndMode + "/" + key.get(0).key().number();
            waiting.add(new Waiting(pid, transaction, mode, key, target, 0, waitStartMicros));
        } else if (detail.startsWith("other")) {
            String target = detail.substring(detail.lastIndexOf(' ') + 1);
            waiting.add(new Waiting(pid, transaction, mode, List.of(), target, xid(detail), waitStartMicros));
        } else if (hasKeys) {
            held.add(
                    new Held(pid, transaction, mode, keys(row, spaceAndMode), row.getInt(SIZE), row.getLong(CHECKSUM)));
        } else if (pid == 0) {
            // Its subtransactions have later ids, on a circle of 2^32.
            preparedXids.merge(transaction, xid(detail), (a, b) -> (int) (a - b) < 0 ? a : b);
        } else {
            showsOwnLock = true;
        }
        if (row.getLong(DATABASE) != 0) {
            backends.put(pid, Backend.hidden(row.getLong(DATABASE)));
        }
    }

    private static long xid(String detail) {
        String xid = detail.substring(detail.indexOf(' ') + 1, detail.lastIndexOf(' '));
        return xid.isEmpty() ? 0 : Long.parseLong(xid);
    }

    private List<Acquisition> keys(ResultSet row, int spaceAndMode) throws SQLException {
        long fingerprint = row.getLong(FINGERPRINT);
        boolean hasFingerprint = !row.wasNull();
        byte[] array = row.getBytes(KEYS);
        long[] keys = array == null ? requireNonNull(knownKeys.get(fingerprint)) : unpack(array);
        if (hasFingerprint) {
            keysByFingerprint.put(fingerprint, keys);
        }
        int space = Short.toUnsignedInt((short) (spaceAndMode >> 8));
        return switch (space) {
            case 1 -> new PackedKeys(Key.Form.NUMBER, "", keys);
            case 2 -> new PackedKeys(Key.Form.PAIR, "", keys);
            default -> new PackedKeys(Key.Form.EXTENSION, Integer.toString(space), keys);
        };
    }

    /** In an array's binary form, each element follows its length. */
    private static long[] unpack(byte[] array) {
        int stride = Integer.BYTES + Long.BYTES;
        ByteBuffer buffer = ByteBuffer.wrap(array);
        long[] keys = new long[(array.length - ARRAY_HEADER_BYTES) / stride];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = buffer.getLong(ARRAY_HEADER_BYTES + i * stride + Integer.BYTES);
        }
        return keys;
    }
}
