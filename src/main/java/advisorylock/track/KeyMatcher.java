package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.PackedList;
import java.util.BitSet;
import java.util.List;

/**
 * Finds a holder's known keys among those that a new sample shows. It hashes positions and not objects, so that a
 * change among 200,000 keys takes about as much memory as the keys themselves.
 */
final class KeyMatcher {
    private final List<Acquisition> sampled;
    private final BitSet unmatched = new BitSet();
    /** Open addressing. Each slot has a position in {@code sampled} plus one, or 0. */
    private final int[] slots;

    KeyMatcher(List<Acquisition> sampled) {
        this.sampled = sampled;
        unmatched.set(0, sampled.size());
        slots = new int[Integer.highestOneBit(sampled.size()) * 4];
        for (int i = 0; i < sampled.size(); i++) {
            slots[slotOf(sampled, i)] = i + 1;
        }
    }

    /** The positions in {@code known} of the keys that the sample shows too. */
    BitSet match(List<Acquisition> known) {
        BitSet found = new BitSet();
        for (int i = 0; i < known.size(); i++) {
            int position = slots[slotOf(known, i)] - 1;
            if (position >= 0 && unmatched.get(position)) {
                unmatched.clear(position);
                found.set(i);
            }
        }
        return found;
    }

    /** The sampled keys that no call of {@link #match} has found. */
    List<Acquisition> unmatched() {
        return PackedList.select(sampled, unmatched);
    }

    private int slotOf(List<Acquisition> list, int index) {
        // Similar names have neighbouring hash codes, which would form long runs.
        int mixed = PackedList.keyHash(list, index) * 0x9E3779B9;
        int slot = mixed >>> Integer.numberOfLeadingZeros(slots.length - 1);
        while (slots[slot] != 0 && !PackedList.areEqual(sampled, slots[slot] - 1, list, index)) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }
}
