package advisorylock.lock;

import java.util.AbstractList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.RandomAccess;
import java.util.stream.Stream;

/**
 * A holder's acquisitions in a few arrays, which take a small part of the memory of as many objects. The static methods
 * work on any list, and unpack nothing where they can avoid it.
 */
public abstract class PackedList extends AbstractList<Acquisition> implements RandomAccess {
    /** The elements at these positions. */
    public static List<Acquisition> select(List<Acquisition> all, BitSet positions) {
        if (positions.cardinality() == all.size()) {
            return all;
        }
        return all instanceof PackedList packed
                ? packed.select(positions)
                : positions.stream().mapToObj(all::get).toList();
    }

    public static List<Acquisition> concat(List<Acquisition> first, List<Acquisition> second) {
        return first instanceof PackedList head && second instanceof PackedList tail && head.hasKeySpaceOf(tail)
                ? head.concat(tail)
                : Stream.concat(first.stream(), second.stream()).toList();
    }

    /** The hash code of an element's key. */
    public static int keyHash(List<Acquisition> list, int index) {
        return list instanceof PackedList packed
                ? packed.keyHash(index)
                : list.get(index).key().hashCode();
    }

    public static boolean areEqual(List<Acquisition> list, int index, List<Acquisition> other, int otherIndex) {
        if (list instanceof PackedList packed && other instanceof PackedList theirs && packed.hasKeySpaceOf(theirs)) {
            return packed.isEqual(index, theirs, otherIndex);
        }
        return list.get(index).equals(other.get(otherIndex));
    }

    /** The one that its session asked for last. PostgreSQL does not say, so there it is the first. */
    public static Acquisition newest(List<Acquisition> list) {
        return list instanceof PackedList packed
                ? packed.get(packed.newestIndex())
                : Collections.max(list, Comparator.comparingLong(Acquisition::order));
    }

    /** Whether the other is of this class and has keys of this form. Only such a list is passed to the methods below. */
    protected abstract boolean hasKeySpaceOf(PackedList other);

    protected abstract PackedList select(BitSet positions);

    protected abstract PackedList concat(PackedList tail);

    protected abstract int keyHash(int index);

    protected abstract boolean isEqual(int index, PackedList other, int otherIndex);

    protected abstract boolean hasElementsOf(PackedList other);

    protected abstract int newestIndex();

    @Override
    public final boolean equals(Object other) {
        if (other instanceof PackedList packed && hasKeySpaceOf(packed)) {
            return hasElementsOf(packed);
        }
        return super.equals(other);
    }

    @Override
    public final int hashCode() {
        return super.hashCode();
    }
}
