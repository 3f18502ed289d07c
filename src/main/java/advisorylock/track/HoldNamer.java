package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Evidence;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import advisorylock.lock.PackedList;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.rule.Policy;
import advisorylock.rule.Rules;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sorts acquisitions into groups under their lock names, for the length of one sample or reload. */
final class HoldNamer {
    private final Rules rules;
    private final Map<Holder, Function<Key, Policy>> namers = new HashMap<>();

    private record Holder(Identity identity, Key.Form form) {}

    private record Kind(Policy policy, Evidence evidence) {}

    HoldNamer(Rules rules) {
        this.rules = rules;
    }

    /** Groups for holds that were still absent at {@code absentAt}. */
    List<HoldGroup> begin(SessionLocks locks, List<Acquisition> acquisitions, Sample sample, long absentAt) {
        Function<Key, Policy> namer = namer(locks.session(), locks.form());
        List<HoldGroup> groups = new ArrayList<>();
        partition(
                        acquisitions,
                        taken -> new Kind(
                                namer.apply(taken.key()), locks.evidence().apply(taken)))
                .forEach((kind, part) ->
                        groups.add(HoldGroup.begin(locks, part, kind.policy, kind.evidence, sample, absentAt)));
        return groups;
    }

    /** The same holds under the names that they have now. */
    Stream<HoldGroup> rename(HoldGroup group) {
        Function<Key, Policy> namer =
                namer(group.session(), group.newest().key().form());
        return partition(group.acquisitions(), taken -> namer.apply(taken.key())).entrySet().stream()
                .map(part -> group.withKeys(part.getValue()).withPolicy(part.getKey()));
    }

    Policy nameOf(Session session, Key key) {
        return namer(session, key.form()).apply(key);
    }

    private Function<Key, Policy> namer(Session session, Key.Form form) {
        return namers.computeIfAbsent(
                new Holder(session.identity(), form), holder -> rules.forHolder(holder.identity, form));
    }

    private static <K> Map<K, List<Acquisition>> partition(List<Acquisition> all, Function<Acquisition, K> classifier) {
        Map<K, BitSet> positions = new LinkedHashMap<>();
        K current = null;
        BitSet run = new BitSet();
        for (int i = 0; i < all.size(); i++) {
            K kind = classifier.apply(all.get(i));
            // Neighbours are mostly of one kind, and comparing is cheaper than hashing.
            if (!kind.equals(current)) {
                current = kind;
                run = positions.computeIfAbsent(kind, absent -> new BitSet());
            }
            run.set(i);
        }
        Map<K, List<Acquisition>> parts = new LinkedHashMap<>();
        positions.forEach((kind, its) -> parts.put(kind, PackedList.select(all, its)));
        return parts;
    }
}
