package advisorylock.lock;

import java.util.Arrays;
import java.util.BitSet;

/** PostgreSQL's keys at eight bytes each, so that an unchanged holder costs one array comparison. */
public final class PackedKeys extends PackedList {
    private final Key.Form form;
    private final String space;
    private final long[] numbers;

    /** Takes ownership of the array. */
    public PackedKeys(Key.Form form, String space, long[] numbers) {
        this.form = form;
        this.space = space;
        this.numbers = numbers;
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
    protected boolean hasKeySpaceOf(PackedList other) {
        return other instanceof PackedKeys keys && form == keys.form && space.equals(keys.space);
    }

    @Override
    protected PackedKeys select(BitSet positions) {
        long[] selected = new long[positions.cardinality()];
        for (int i = 0, at = positions.nextSetBit(0); at >= 0; i++, at = positions.nextSetBit(at + 1)) {
            selected[i] = numbers[at];
        }
        return new PackedKeys(form, space, selected);
    }

    @Override
    protected PackedKeys concat(PackedList tail) {
        long[] both = Arrays.copyOf(numbers, size() + tail.size());
        System.arraycopy(((PackedKeys) tail).numbers, 0, both, size(), tail.size());
        return new PackedKeys(form, space, both);
    }

    @Override
    protected int keyHash(int index) {
        return Key.hash(numbers[index], space);
    }

    @Override
    protected boolean isEqual(int index, PackedList other, int otherIndex) {
        return numbers[index] == ((PackedKeys) other).numbers[otherIndex];
    }

    @Override
    protected boolean hasElementsOf(PackedList other) {
        return Arrays.equals(numbers, ((PackedKeys) other).numbers);
    }

    @Override
    protected int newestIndex() {
        return 0;
    }
}
