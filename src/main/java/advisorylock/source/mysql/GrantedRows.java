package advisorylock.source.mysql;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The granted rows of the latest scan, by what each possesses. A row that is found again keeps its objects, which spares
 * the collector from copying every lock in every sample, and lets an unchanged holder be compared by reference.
 */
final class GrantedRows {
    private final Map<Object, Slot> slots = new LinkedHashMap<>();
    private @Nullable Map<LockScan.Holder, List<Acquisition>> byHolder;
    private long scan;
    private int size;

    private static final class Slot {
        LockScan.Row row;
        long scan;

        Slot(LockScan.Row row) {
            this.row = row;
        }
    }

    void beginScan() {
        scan++;
        size = 0;
    }

    /** Of two rows for one possession, the choice is kept. False if a new possession would be past the limit. */
    boolean add(Object possession, LockScan.Row row, BinaryOperator<LockScan.Row> choice, int limit) {
        Slot slot = slots.get(possession);
        if (slot != null && slot.scan == scan) {
            slot.row = choice.apply(slot.row, row);
            byHolder = null;
            return true;
        }
        if (size >= limit) {
            return false;
        }
        if (slot == null) {
            slot = new Slot(row);
            slots.put(possession, slot);
            byHolder = null;
        } else if (!slot.row.isSameAs(row)) {
            slot.row = row;
            byHolder = null;
        }
        slot.scan = scan;
        size++;
        return true;
    }

    /** Forgets what this scan has not found. */
    void endScan() {
        if (slots.size() > size) {
            slots.values().removeIf(slot -> slot.scan != scan);
            byHolder = null;
        }
    }

    LockScan.@Nullable Row get(Object possession) {
        Slot slot = slots.get(possession);
        return slot == null ? null : slot.row;
    }

    void remove(Object possession) {
        slots.remove(possession);
        byHolder = null;
    }

    /** Each session's grants, by mode and form. Shared between scans that found the same, so not to be changed. */
    Map<LockScan.Holder, List<Acquisition>> byHolder() {
        if (byHolder == null) {
            byHolder = group();
        }
        return byHolder;
    }

    private Map<LockScan.Holder, List<Acquisition>> group() {
        Map<LockScan.Holder, List<Acquisition>> grants = new LinkedHashMap<>();
        LockScan.Holder current = null;
        List<Acquisition> run = List.of();
        for (Slot slot : slots.values()) {
            LockScan.Row row = slot.row;
            Key.Form form = row.grant().key().form();
            // A session's rows mostly come together.
            if (current == null
                    || current.thread() != row.thread()
                    || current.mode() != row.mode()
                    || current.form() != form) {
                current = new LockScan.Holder(row.thread(), row.mode(), form);
                run = grants.computeIfAbsent(current, holder -> new ArrayList<>());
            }
            run.add(row.grant());
        }
        return grants;
    }
}
