package advisorylock.lock;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;

/** Numeric keys at eight bytes each, so that an unchanged holder costs one array comparison. */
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

    @Override
    public Acquisition get(int index) {
        return new Acquisition(new Key(form, numbers[index], space));
    }

    long number(int index) {
        return numbers[index];
    }

    @Override
    public int size() {
        return numbers.length;
    }

    @Override
    public boolean equals(Object other) {
        if (other instanceof PackedKeys packed && form == packed.form && space.equals(packed.space)) {
            return Arrays.equals(numbers, packed.numbers);
        }
        return super.equals(other);
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }
}
