package advisorylock.track;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Key;
import advisorylock.lock.PackedList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds keys that two servers of a cluster have granted in conflicting modes at the same time. */
final class DuplicateFinder {
    /** Bounds the memory of a search. Past this many holds of keys that two servers share, the count is a minimum. */
    private static final int MOST_SIGHTINGS = 100_000;

    private static final int FILTER_BITS_FOR_EACH_KEY = 64;
    private static final int MOST_FILTER_BITS = 1 << 25;

    private final Map<DatabaseKey, List<Sighting>> suspects = new HashMap<>();
    private final Map<String, Set<DatabaseKey>> keysByLock = new HashMap<>();
    private final IdentityHashMap<HoldGroup, BitSet> positionsByGroup = new IdentityHashMap<>();
    private boolean sharesKeys;

    private record Sighting(TrackedLocks member, HoldGroup group, int position) {
        boolean conflictsWith(Sighting other) {
            return !member.server().id().equals(other.member.server().id())
                    && group.mode().conflictsWith(other.group.mode());
        }

        /** Each hold is confirmed from its start until its latest sample began. A handover leaves no overlap. */
        boolean overlaps(Sighting other) {
            return Math.max(group.since(), other.group.since())
                    < Math.min(member.startedAtNanos(), other.member.startedAtNanos());
        }
    }

    DuplicateFinder(List<TrackedLocks> members) {
        List<TrackedLocks> holding = members.stream()
                .filter(member -> candidates(member).findAny().isPresent())
                .toList();
        if (holding.stream().map(member -> member.server().id()).distinct().count() > 1) {
            collectSuspects(holding);
            suspects.forEach(this::compare);
        }
    }

    /** The duplicated keys, by lock name. A key that two members name differently is under both names. */
    Map<String, Set<DatabaseKey>> keysByLock() {
        return keysByLock;
    }

    /** Where in a group its duplicated keys are; null if it has none. */
    @Nullable
    BitSet positionsIn(HoldGroup group) {
        return positionsByGroup.get(group);
    }

    /** Whether two servers show one key. If not, only a new hold can change the result. */
    boolean sharesKeys() {
        return sharesKeys;
    }

    private static Stream<HoldGroup> candidates(TrackedLocks member) {
        return member.groups().stream()
                .filter(group -> !group.policy().isIgnored() && !group.policy().perMember());
    }

    /** Two passes over hash codes alone, so that keys which only one member has are never unpacked. */
    private void collectSuspects(List<TrackedLocks> members) {
        long keys = members.stream()
                .flatMap(DuplicateFinder::candidates)
                .mapToLong(group -> group.acquisitions().size())
                .sum();
        int bits = (int) Math.min(MOST_FILTER_BITS, keys * FILTER_BITS_FOR_EACH_KEY);
        BitSet once = new BitSet();
        BitSet twice = new BitSet();
        for (TrackedLocks member : members) {
            BitSet own = new BitSet();
            candidates(member)
                    .forEach(group ->
                            IntStream.range(0, group.acquisitions().size()).forEach(i -> own.set(bit(group, i, bits))));
            BitSet shared = (BitSet) own.clone();
            shared.and(once);
            twice.or(shared);
            once.or(own);
        }
        for (TrackedLocks member : twice.isEmpty() ? List.<TrackedLocks>of() : members) {
            // Each member has the same share of the room, and takes the same keys first if it must choose.
            int room = MOST_SIGHTINGS / members.size();
            int lastBit = twice.stream().skip(room).findFirst().orElse(bits);
            candidates(member)
                    .forEach(group -> IntStream.range(0, group.acquisitions().size())
                            .filter(i -> bit(group, i, bits) < lastBit && twice.get(bit(group, i, bits)))
                            .forEach(i -> suspect(new Sighting(member, group, i))));
        }
    }

    private static int bit(HoldGroup group, int position, int bits) {
        return Math.floorMod(PackedList.keyHash(group.acquisitions(), position), bits);
    }

    private void suspect(Sighting sighting) {
        Key key = sighting.group.acquisitions().get(sighting.position).key();
        if (!key.isAmbiguous()) {
            suspects.computeIfAbsent(DatabaseKey.of(sighting.group.session(), key), absent -> new ArrayList<>(2))
                    .add(sighting);
        }
    }

    private void compare(DatabaseKey key, List<Sighting> sightings) {
        for (Sighting sighting : sightings) {
            for (Sighting other : sightings) {
                sharesKeys |= sighting.conflictsWith(other);
                if (sighting.conflictsWith(other) && sighting.overlaps(other)) {
                    keysByLock
                            .computeIfAbsent(sighting.group.policy().name(), name -> new HashSet<>())
                            .add(key);
                    positionsByGroup
                            .computeIfAbsent(sighting.group, group -> new BitSet())
                            .set(sighting.position);
                    break;
                }
            }
        }
    }
}
