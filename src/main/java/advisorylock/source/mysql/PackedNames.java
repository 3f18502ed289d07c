package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;

/**
 * One holder's locks in four arrays: 12 bytes and the name for each lock, and 8 more on MariaDB. As objects they would
 * take over 100 bytes more, and an unchanged holder could not be recognised by comparing arrays.
 */
final class PackedNames extends AbstractList<Acquisition> implements RandomAccess {

    /** Stands between a locking-service key's namespace and its name. The server ends any name at this character. */
    static final char NAMESPACE_END = '\0';

    private final Key.Form form;
    private final byte[] names;
    private final int[] nameEnds;
    private final long[] orders;
    private final long[] instances;
    private int size;
    private long newestOrder;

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
        newestOrder = Math.max(newestOrder, order);
        size++;
    }

    /** The event id at which the holder asked for the latest of these locks. */
    long newestOrder() {
        return newestOrder;
    }

    @Override
    public Acquisition get(int index) {
        int start = nameStart(index);
        String name = new String(names, start, nameEnds[index] - start, UTF_8);
        int split = form == Key.Form.SERVICE ? name.indexOf(NAMESPACE_END) : -1;
        Key key = split < 0 ? Key.named(form, name) : Key.service(name.substring(0, split), name.substring(split + 1));
        return new Acquisition(key, orders[index], instances.length > 0 ? instances[index] : 0);
    }

    private int nameStart(int index) {
        return index == 0 ? 0 : nameEnds[index - 1];
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public boolean equals(Object other) {
        if (other instanceof PackedNames packed) {
            return form == packed.form
                    && Arrays.equals(orders, packed.orders)
                    && Arrays.equals(instances, packed.instances)
                    && Arrays.equals(nameEnds, packed.nameEnds)
                    && Arrays.equals(names, packed.names);
        }
        return super.equals(other);
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }
}
