package advisorylock.track;

import advisorylock.lock.Key;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;

/** What has been learnt, for {@code suggest}, from the holds that ended under {@code unnamed}. Its size is bounded. */
public final class UnnamedLockUsage {
    private static final int MOST_FAMILIES = 1000;
    private static final int KEYS_FOR_EACH_FAMILY = 4;
    /** Of the keys that one session took together, only this many are looked at. */
    private static final int KEYS_FOR_EACH_GROUP = 16;

    /** The first few keys of a family one by one, and all others together. */
    public record Family(KeyFamily id, Map<Key, Usage> keys, Usage otherKeys) {
        Family with(Key key, Usage usage, BinaryOperator<Usage> merge) {
            if (keys.size() >= KEYS_FOR_EACH_FAMILY && !keys.containsKey(key)) {
                return new Family(id, keys, merge.apply(otherKeys, usage));
            }
            Map<Key, Usage> more = new LinkedHashMap<>(keys);
            more.merge(key, usage, merge);
            return new Family(id, more, otherKeys);
        }
    }

    /** The whole log, with the names of the rules that have ever matched. */
    public record Saved(Instant watchingSince, List<Family> families, Set<String> matchedNames) {
        /** Differs once there is a new family, key or name, or a hold that was about twice as long as any before. */
        public long signature() {
            long signature = matchedNames.hashCode();
            for (Family family : families) {
                long longest = family.keys.values().stream()
                        .reduce(family.otherKeys, Usage::plus)
                        .longestHoldNanos();
                signature += Objects.hash(
                        family.id,
                        family.keys.size(),
                        family.otherKeys.equals(Usage.NONE),
                        Long.numberOfLeadingZeros(longest));
            }
            return signature;
        }
    }

    /** The family that was used longest ago comes first. */
    private final Map<KeyFamily, Family> families = new LinkedHashMap<>(16, 0.75f, true);

    private final Set<String> matchedNames = ConcurrentHashMap.newKeySet();
    private Instant watchingSince;

    public UnnamedLockUsage(Instant now) {
        watchingSince = now;
    }

    public void noteMatched(Set<String> lockNames) {
        matchedNames.addAll(lockNames);
    }

    public synchronized void noteEnded(String cluster, HoldGroup group) {
        int count = group.policy().isUnnamed()
                ? Math.min(KEYS_FOR_EACH_GROUP, group.acquisitions().size())
                : 0;
        for (int i = 0; i < count; i++) {
            Key key = group.acquisitions().get(i).key();
            KeyFamily id = KeyFamily.of(cluster, group, key);
            put(family(id).with(key, Usage.of(group), Usage::plus));
        }
    }

    public synchronized Saved save() {
        return new Saved(watchingSince, List.copyOf(families.values()), Set.copyOf(matchedNames));
    }

    public synchronized void restore(Saved saved) {
        watchingSince = Collections.min(List.of(watchingSince, saved.watchingSince));
        matchedNames.addAll(saved.matchedNames);
        for (Family theirs : saved.families) {
            Family merged = family(theirs.id);
            for (Map.Entry<Key, Usage> entry : theirs.keys.entrySet()) {
                merged = merged.with(entry.getKey(), entry.getValue(), Usage::max);
            }
            put(new Family(merged.id, merged.keys, merged.otherKeys.max(theirs.otherKeys)));
        }
    }

    /** Forgets the other keys, and a family once it has none left. */
    public synchronized void retain(BiPredicate<KeyFamily, Key> wanted) {
        families.replaceAll((id, family) -> {
            Map<Key, Usage> kept = new LinkedHashMap<>(family.keys);
            kept.keySet().removeIf(key -> !wanted.test(id, key));
            return new Family(id, kept, family.otherKeys);
        });
        families.values().removeIf(family -> family.keys.isEmpty());
    }

    private Family family(KeyFamily id) {
        return families.getOrDefault(id, new Family(id, Map.of(), Usage.NONE));
    }

    private void put(Family family) {
        families.put(family.id, family);
        if (families.size() > MOST_FAMILIES) {
            families.remove(families.keySet().iterator().next());
        }
    }
}
