package advisorylock.lock;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;

/** Numeric keys at eight bytes each, so that an unchanged holder costs one array comparison. */
public final class PackedGrants extends AbstractList<Grant> implements RandomAccess {
    private final Key.Form form;
    private final String space;
    private final long[] numbers;

    /** Takes ownership of the array. */
    public PackedGrants(Key.Form form, String space, long[] numbers) {
        this.form = form;
        this.space = space;
        this.numbers = numbers;
    }

    @Override
    public Grant get(int index) {
        return new Grant(new Key(form, numbers[index], space));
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
        if (other instanceof PackedGrants packed && form == packed.form && space.equals(packed.space)) {
            return Arrays.equals(numbers, packed.numbers);
        }
        return super.equals(other);
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }
}
