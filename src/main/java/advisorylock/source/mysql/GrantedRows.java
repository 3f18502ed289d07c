package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The granted rows of a scan that is under way, in arrays, with a hash index on their names.
 *
 * <p>A scan is not a snapshot: a lock that changes hands meanwhile can show twice. Of rows that cannot both be true,
 * only one is kept. Names are compared here, since the column's collation would confuse different locks.
 */
final class GrantedRows {
    private static final int REMOVED = -1;

    private final List<Holder> holders = new ArrayList<>();
    private final Map<Holder, Integer> holderNumbers = new HashMap<>();
    private byte[] names;
    private int[] nameEnds;
    private int[] hashes;
    private int[] holderOfRow;
    private long[] orders;
    private long[] instances;
    private int size;

    /** Open addressing. An entry is a row's number plus one, or 0 where it is free. */
    private int[] index = {};

    GrantedRows(int expectedRows) {
        int capacity = expectedRows + expectedRows / 16 + 16;
        names = new byte[capacity * 16];
        nameEnds = new int[capacity];
        hashes = new int[capacity];
        holderOfRow = new int[capacity];
        orders = new long[capacity];
        instances = new long[capacity];
        rebuildIndex();
    }

    /** Holders are numbered from 0, in the order in which they first appear. */
    int numberOf(Holder holder) {
        Integer known = holderNumbers.putIfAbsent(holder, holders.size());
        if (known != null) {
            return known;
        }
        holders.add(holder);
        return holders.size() - 1;
    }

    List<Holder> holders() {
        return holders;
    }

    void add(int holder, byte[] name, long order, long instance) {
        if (size == orders.length) {
            grow();
        }
        Key.Form form = holders.get(holder).form();
        boolean unique = isHeldAtMostOnce(form, name);
        int hash = hash(name, unique ? 0 : 31 * instance + holder);
        int slot = firstSlot(hash);
        for (; index[slot] != 0; slot = nextSlot(slot)) {
            int row = index[slot] - 1;
            boolean sameHolder = holderOfRow[row] == holder;
            if (hasName(row, hash, name) && (unique || (sameHolder && instances[row] == instance))) {
                // The locking service has a row for each acquisition, and the hold began with the first.
                if (!sameHolder || (form == Key.Form.SERVICE ? order < orders[row] : order >= orders[row])) {
                    set(row, holder, order, instance);
                }
                return;
            }
        }
        int start = nameStart(size);
        if (start + name.length > names.length) {
            names = Arrays.copyOf(names, (start + name.length) / 2 * 3 + 2);
        }
        System.arraycopy(name, 0, names, start, name.length);
        nameEnds[size] = start + name.length;
        hashes[size] = hash;
        set(size, holder, order, instance);
        index[slot] = ++size;
    }

    /** The row of a user-level name that is not ambiguous, or -1. */
    int find(byte[] name) {
        int hash = hash(name, 0);
        for (int slot = firstSlot(hash); index[slot] != 0; slot = nextSlot(slot)) {
            int row = index[slot] - 1;
            if (hasName(row, hash, name) && holderOfRow[row] != REMOVED) {
                return row;
            }
        }
        return -1;
    }

    int size() {
        return size;
    }

    int holderOf(int row) {
        return holderOfRow[row];
    }

    long order(int row) {
        return orders[row];
    }

    /** Call {@link #compact} before the rows are counted or packed. */
    void remove(int row) {
        holderOfRow[row] = REMOVED;
    }

    /** Frees the room of removed rows. The others keep their sequence, but get new numbers. */
    void compact() {
        int kept = 0;
        int start = 0;
        for (int row = 0; row < size; row++) {
            int end = nameEnds[row];
            if (holderOfRow[row] != REMOVED) {
                System.arraycopy(names, start, names, nameStart(kept), end - start);
                nameEnds[kept] = nameStart(kept) + end - start;
                hashes[kept] = hashes[row];
                set(kept++, holderOfRow[row], orders[row], instances[row]);
            }
            start = end;
        }
        size = kept;
        rebuildIndex();
    }

    int[] countByHolder() {
        int[] counts = new int[holders.size()];
        for (int row = 0; row < size; row++) {
            counts[holderOfRow[row]]++;
        }
        return counts;
    }

    /** Each holder's locks, by its number. */
    PackedNames[] pack() {
        int[] counts = countByHolder();
        int[] nameBytes = new int[counts.length];
        for (int row = 0; row < size; row++) {
            nameBytes[holderOfRow[row]] += nameEnds[row] - nameStart(row);
        }
        PackedNames[] packed = new PackedNames[counts.length];
        Arrays.setAll(packed, holder -> new PackedNames(holders.get(holder).form(), counts[holder], nameBytes[holder]));
        for (int row = 0; row < size; row++) {
            packed[holderOfRow[row]].append(names, nameStart(row), nameEnds[row], orders[row], instances[row]);
        }
        return packed;
    }

    /** Not so a locking-service key, which can be shared, nor a name that MariaDB shows for several locks. */
    private static boolean isHeldAtMostOnce(Key.Form form, byte[] name) {
        if (form != Key.Form.CUT_NAME) {
            return form != Key.Form.SERVICE;
        }
        boolean mayBeAmbiguous = name.length >= Key.SHOWN_CHARACTERS;
        for (byte character : name) {
            mayBeAmbiguous |= character == '?';
        }
        return !mayBeAmbiguous || !Key.named(form, new String(name, UTF_8)).isAmbiguous();
    }

    private static int hash(byte[] name, long seed) {
        long hash = seed * 0x9E3779B97F4A7C15L;
        for (byte character : name) {
            hash = (hash + character) * 0x9E3779B97F4A7C15L;
        }
        return (int) (hash >>> 32);
    }

    private boolean hasName(int row, int hash, byte[] name) {
        return hashes[row] == hash && Arrays.equals(names, nameStart(row), nameEnds[row], name, 0, name.length);
    }

    private void set(int row, int holder, long order, long instance) {
        holderOfRow[row] = holder;
        orders[row] = order;
        instances[row] = instance;
    }

    private int nameStart(int row) {
        return row == 0 ? 0 : nameEnds[row - 1];
    }

    private int firstSlot(int hash) {
        return (int) ((Integer.toUnsignedLong(hash) * index.length) >>> 32);
    }

    private int nextSlot(int slot) {
        return slot + 1 == index.length ? 0 : slot + 1;
    }

    private void grow() {
        int capacity = size + size / 2;
        nameEnds = Arrays.copyOf(nameEnds, capacity);
        hashes = Arrays.copyOf(hashes, capacity);
        holderOfRow = Arrays.copyOf(holderOfRow, capacity);
        orders = Arrays.copyOf(orders, capacity);
        instances = Arrays.copyOf(instances, capacity);
        rebuildIndex();
    }

    private void rebuildIndex() {
        if (index.length == 2 * orders.length) {
            Arrays.fill(index, 0);
        } else {
            index = new int[2 * orders.length];
        }
        for (int row = 0; row < size; row++) {
            int slot = firstSlot(hashes[row]);
            while (index[slot] != 0) {
                slot = nextSlot(slot);
            }
            index[slot] = row + 1;
        }
    }
}
