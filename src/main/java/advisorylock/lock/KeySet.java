package advisorylock.lock;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** A few keys to be found among very many grants. */
public final class KeySet {
    private static final int FILTER_BITS = 16;

    private final Set<Key> keys;

    /** Rules out nearly every packed number without unpacking it. */
    private final BitSet numbers = new BitSet();

    public KeySet(Collection<Key> keys) {
        this.keys = new HashSet<>(keys);
        keys.forEach(key -> numbers.set(bit(key.number())));
    }

    public void forEachAmong(List<Acquisition> acquisitions, Consumer<Acquisition> action) {
        PackedKeys packed = acquisitions instanceof PackedKeys numeric ? numeric : null;
        for (int i = 0, size = acquisitions.size(); i < size; i++) {
            if ((packed == null || numbers.get(bit(packed.number(i))))
                    && keys.contains(acquisitions.get(i).key())) {
                action.accept(acquisitions.get(i));
            }
        }
    }

    private static int bit(long number) {
        return Key.spread(number) >>> (Integer.SIZE - FILTER_BITS);
    }
}
