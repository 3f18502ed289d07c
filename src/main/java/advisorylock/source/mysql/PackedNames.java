package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.PackedList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One holder's locks in four arrays: 12 bytes and the name for each lock, and 8 more on MariaDB. As objects they would
 * take over 100 bytes more, and an unchanged holder could not be recognised by comparing arrays.
 */
final class PackedNames extends PackedList {

    /** Stands between a locking-service key's namespace and its name. The server ends any name at this character. */
    static final char NAMESPACE_END = '\0';

    private final Key.Form form;
    private final byte[] names;
    private final int[] nameEnds;
    private final long[] orders;
    private final long[] instances;
    private int size;
    private int newestIndex;

    /** Makes room for exactly these locks. All must be appended before the list is handed out. */
    PackedNames(Key.Form form, int locks, int nameBytes) {
        this.form = form;
        names = new byte[nameBytes];
        nameEnds = new int[locks];
        orders = new long[locks];
        instances = new long[form == Key.Form.CUT_NAME ? locks : 0];
    }

    void append(byte[] source, int from, int to, long order, long instance) {
        int start = nameStart(size);
        System.arraycopy(source, from, names, start, to - from);
        nameEnds[size] = start + to - from;
        orders[size] = order;
        if (instances.length > 0) {
            instances[size] = instance;
        }
        newestIndex = order > orders[newestIndex] ? size : newestIndex;
        size++;
    }

    /** The event id at which the holder asked for the latest of these locks. */
    long newestOrder() {
        return orders[newestIndex];
    }

    @Override
    public Acquisition get(int index) {
        int start = nameStart(index);
        String name = new String(names, start, nameEnds[index] - start, UTF_8);
        int split = form == Key.Form.SERVICE ? name.indexOf(NAMESPACE_END) : -1;
        Key key = split < 0 ? Key.named(form, name) : Key.service(name.substring(0, split), name.substring(split + 1));
        return new Acquisition(key, orders[index], instance(index));
    }

    private int nameStart(int index) {
        return index == 0 ? 0 : nameEnds[index - 1];
    }

    @Override
    public int size() {
        return size;
    }

    private long instance(int index) {
        return instances.length > 0 ? instances[index] : 0;
    }

    private void append(PackedNames source, int index) {
        append(
                source.names,
                source.nameStart(index),
                source.nameEnds[index],
                source.orders[index],
                source.instance(index));
    }

    @Override
    protected boolean hasKeySpaceOf(PackedList other) {
        return other instanceof PackedNames packed && form == packed.form;
    }

    @Override
    protected PackedNames select(BitSet positions) {
        PackedNames selected = new PackedNames(
                form,
                positions.cardinality(),
                positions.stream().map(i -> nameEnds[i] - nameStart(i)).sum());
        positions.stream().forEach(i -> selected.append(this, i));
        return selected;
    }

    @Override
    protected PackedNames concat(PackedList tail) {
        PackedNames both = new PackedNames(form, size + tail.size(), names.length + ((PackedNames) tail).names.length);
        for (PackedNames part : List.of(this, (PackedNames) tail)) {
            IntStream.range(0, part.size).forEach(i -> both.append(part, i));
        }
        return both;
    }

    /** The key of a plain ASCII name has the hash code of that text, which its bytes give. */
    @Override
    protected int keyHash(int index) {
        int hash = 0;
        for (int at = nameStart(index); at < nameEnds[index]; at++) {
            if (names[at] <= NAMESPACE_END) {
                return get(index).key().hashCode();
            }
            hash = 31 * hash + names[at];
        }
        return hash;
    }

    @Override
    protected boolean isEqual(int index, PackedList other, int otherIndex) {
        PackedNames packed = (PackedNames) other;
        return orders[index] == packed.orders[otherIndex]
                && instance(index) == packed.instance(otherIndex)
                && Arrays.equals(
                        names,
                        nameStart(index),
                        nameEnds[index],
                        packed.names,
                        packed.nameStart(otherIndex),
                        packed.nameEnds[otherIndex]);
    }

    @Override
    protected boolean hasElementsOf(PackedList other) {
        PackedNames packed = (PackedNames) other;
        return Arrays.equals(orders, packed.orders)
                && Arrays.equals(instances, packed.instances)
                && Arrays.equals(nameEnds, packed.nameEnds)
                && Arrays.equals(names, packed.names);
    }

    @Override
    protected int newestIndex() {
        return newestIndex;
    }
}
