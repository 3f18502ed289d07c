package advisorylock.lock;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.RandomAccess;
import java.util.stream.Stream;

/** PostgreSQL's keys at eight bytes each, so that an unchanged holder costs one array comparison. */
public final class PackedKeys extends AbstractList<Acquisition> implements RandomAccess {
    private final Key.Form form;
    private final String space;
    private final long[] numbers;

    /** Takes ownership of the array. */
    public PackedKeys(Key.Form form, String space, long[] numbers) {
        this.form = form;
        this.space = space;
        this.numbers = numbers;
    }

    /** The elements at these positions, still packed if they were. */
    public static List<Acquisition> select(List<Acquisition> all, BitSet positions) {
        int count = positions.cardinality();
        if (count == all.size()) {
            return all;
        }
        if (!(all instanceof PackedKeys packed)) {
            return positions.stream().mapToObj(all::get).toList();
        }
        long[] selected = new long[count];
        for (int i = 0, at = positions.nextSetBit(0); i < count; i++, at = positions.nextSetBit(at + 1)) {
            selected[i] = packed.numbers[at];
        }
        return new PackedKeys(packed.form, packed.space, selected);
    }

    /** Both lists in one, still packed if they were. */
    public static List<Acquisition> concat(List<Acquisition> first, List<Acquisition> second) {
        if (first instanceof PackedKeys head && second instanceof PackedKeys tail && head.hasKeySpaceOf(tail)) {
            long[] both = Arrays.copyOf(head.numbers, head.size() + tail.size());
            System.arraycopy(tail.numbers, 0, both, head.size(), tail.size());
            return new PackedKeys(head.form, head.space, both);
        }
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** The hash code of an element's key, without unpacking it. */
    public static int keyHash(List<Acquisition> list, int index) {
        return list instanceof PackedKeys packed
                ? Key.hash(packed.numbers[index], packed.space)
                : list.get(index).key().hashCode();
    }

    /** Whether two elements are equal, without unpacking them. */
    public static boolean areEqual(List<Acquisition> list, int index, List<Acquisition> other, int otherIndex) {
        return list instanceof PackedKeys packed && other instanceof PackedKeys theirs
                ? packed.numbers[index] == theirs.numbers[otherIndex] && packed.hasKeySpaceOf(theirs)
                : list.get(index).equals(other.get(otherIndex));
    }

    private boolean hasKeySpaceOf(PackedKeys other) {
        return form == other.form && space.equals(other.space);
    }

    public long number(int index) {
        return numbers[index];
    }

    @Override
    public Acquisition get(int index) {
        return new Acquisition(new Key(form, numbers[index], space));
    }

    @Override
    public int size() {
        return numbers.length;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof PackedKeys packed && hasKeySpaceOf(packed)
                ? Arrays.equals(numbers, packed.numbers)
                : super.equals(other);
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }
}
