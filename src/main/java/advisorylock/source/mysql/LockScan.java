package advisorylock.source.mysql;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * What one look at {@code metadata_locks} showed.
 *
 * @param pending by thread, the requests that wait
 * @param waitedForAndHeld the user-level names in those requests for which a holder was shown
 * @param sawCanary whether the query saw its own lock on the table. If not, it would not see other new locks either
 */
record LockScan(Map<Holder, Held> held, Map<Long, Pending> pending, Set<Key> waitedForAndHeld, boolean sawCanary) {

    /** A holder's locks, and how many more it has that were left out. */
    record Held(PackedNames locks, int omitted) {}

    record Pending(Acquisition request, Mode mode) {}

    boolean isTruncated() {
        return held.values().stream().anyMatch(locks -> locks.omitted > 0);
    }

    /** Those of the keys for which no holder was shown. Unless they are all waited for, this visits every lock. */
    Set<Key> withoutHolder(Collection<Key> keys) {
        Set<Key> rest = new LinkedHashSet<>(keys);
        rest.removeAll(waitedForAndHeld);
        if (!waitedFor().containsAll(rest)) {
            held.values().forEach(holder -> holder.locks.forEach(lock -> rest.remove(lock.key())));
        }
        return rest;
    }

    Set<Key> waitedFor() {
        Set<Key> keys = new LinkedHashSet<>();
        pending.values().forEach(wait -> keys.add(wait.request.key()));
        return keys;
    }
}
