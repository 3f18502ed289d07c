package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Engine;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes in the rows of {@code metadata_locks} one at a time, and makes a {@link LockScan} of them. */
final class LockScanBuilder {
    private static final byte[] GRANTED = "GRANTED".getBytes(UTF_8);
    private static final byte[] PENDING = "PENDING".getBytes(UTF_8);

    private final Key.Form nameForm;
    private final int maxLocks;
    private final Supplier<List<String>> importantNames;
    private final GrantedRows granted;
    private final Truncation truncation;
    private final LockRowsFingerprint fingerprint = new LockRowsFingerprint();
    private final Map<Long, LockScan.Pending> pending = new LinkedHashMap<>();
    private @Nullable Holder latestHolder;
    private int latestHolderNumber;
    private boolean sawCanary;
    private boolean sawServiceLock;

    /** Truncation spares the important names, and those that are waited for. */
    LockScanBuilder(Key.Form nameForm, int maxLocks, int expectedRows, Supplier<List<String>> importantNames) {
        this.nameForm = nameForm;
        this.maxLocks = maxLocks;
        this.importantNames = importantNames;
        granted = new GrantedRows((int) Math.min(expectedRows, maxLocks * 3L / 2));
        truncation = new Truncation(granted, maxLocks);
    }

    /** MariaDB has no locking service, and only there does the instance tell a lock from an earlier one. */
    static String columns(Engine engine) {
        return "OWNER_THREAD_ID, OWNER_EVENT_ID, OBJECT_NAME, LOCK_STATUS, OBJECT_SCHEMA, "
                + (engine == Engine.MARIADB ? "OBJECT_INSTANCE_BEGIN" : "LOCK_TYPE");
    }

    void add(RawRow row) {
        boolean mariadb = nameForm == Key.Form.CUT_NAME;
        boolean userLevel = row.isNull(5);
        if (!userLevel && (mariadb || row.text(6).equals("SHARED_READ"))) {
            sawCanary = true;
            return;
        }
        long thread = row.number(1);
        long order = row.number(2);
        byte[] name = row.bytes(3);
        byte[] status = row.bytes(4);
        long instance = mariadb ? row.number(6) : 0;
        fingerprint.add(name, thread, order, status.length == 0 ? 0 : status[0], instance);
        sawServiceLock |= !userLevel;

        Mode mode = !userLevel && row.text(6).equals("SHARED") ? Mode.SHARED : Mode.EXCLUSIVE;
        if (Arrays.equals(status, GRANTED)) {
            granted.add(
                    holderNumber(thread, mode, userLevel ? nameForm : Key.Form.SERVICE),
                    userLevel ? name : (row.text(5) + PackedNames.NAMESPACE_END + row.text(3)).getBytes(UTF_8),
                    order,
                    instance);
            if (truncation.isCutDue()) {
                cut();
            }
        } else if (Arrays.equals(status, PENDING)) {
            Key key = userLevel ? Key.named(nameForm, row.text(3)) : Key.service(row.text(5), row.text(3));
            // A session waits for one lock at a time, so an earlier request has ended during the scan.
            pending.merge(
                    thread,
                    new LockScan.Pending(new Acquisition(key, order, instance), mode),
                    (first, second) -> first.request().order() > order ? first : second);
        }
    }

    /** A session's rows mostly come together, so the look-up is seldom needed. */
    private int holderNumber(long thread, Mode mode, Key.Form form) {
        Holder latest = latestHolder;
        if (latest == null || latest.thread() != thread || latest.mode() != mode || latest.form() != form) {
            latestHolder = new Holder(thread, mode, form);
            latestHolderNumber = granted.numberOf(latestHolder);
        }
        return latestHolderNumber;
    }

    private void cut() {
        List<String> names = new ArrayList<>(importantNames.get());
        pending.values().forEach(wait -> names.add(wait.request().key().name()));
        truncation.cut(names);
    }

    LockRowsFingerprint fingerprint() {
        return fingerprint;
    }

    /** The fingerprint leaves out the namespace and the mode of such a lock. */
    boolean sawServiceLock() {
        return sawServiceLock;
    }

    /** A holder whose locks are as in the previous scan gets that scan's list, so that only one copy is kept. */
    LockScan build(Map<Holder, LockScan.Held> previous) {
        dropRowsOvertakenByTheirSession();
        if (granted.size() > maxLocks) {
            cut();
        }
        Set<Key> waitedForAndHeld = new HashSet<>();
        pending.values().forEach(wait -> {
            if (rowOf(wait) >= 0) {
                waitedForAndHeld.add(wait.request().key());
            }
        });
        Map<Holder, LockScan.Held> held = new LinkedHashMap<>();
        PackedNames[] packed = granted.pack();
        for (int number = 0; number < packed.length; number++) {
            Holder holder = granted.holders().get(number);
            LockScan.Held before = previous.get(holder);
            PackedNames locks =
                    before != null && before.locks().equals(packed[number]) ? before.locks() : packed[number];
            if (!locks.isEmpty()) {
                held.put(holder, new LockScan.Held(locks, truncation.omitted(number)));
            }
        }
        return new LockScan(held, pending, waitedForAndHeld, sawCanary);
    }

    /** A session never waits for a name that it holds, so the earlier of two such rows is out of date. */
    private void dropRowsOvertakenByTheirSession() {
        boolean removedHold = false;
        for (Map.Entry<Long, LockScan.Pending> wait : List.copyOf(pending.entrySet())) {
            int row = rowOf(wait.getValue());
            if (row < 0 || granted.holders().get(granted.holderOf(row)).thread() != wait.getKey()) {
                continue;
            }
            if (wait.getValue().request().order() <= granted.order(row)) {
                pending.remove(wait.getKey());
            } else {
                granted.remove(row);
                removedHold = true;
            }
        }
        if (removedHold) {
            granted.compact();
        }
    }

    private int rowOf(LockScan.Pending wait) {
        Key key = wait.request().key();
        return key.form() == nameForm && !key.isAmbiguous()
                ? granted.find(key.name().getBytes(UTF_8))
                : -1;
    }
}
