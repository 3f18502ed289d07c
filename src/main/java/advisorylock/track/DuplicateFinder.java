package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.DatabaseKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds keys that two servers of a cluster have granted in conflicting modes at the same time. */
public final class DuplicateFinder {

    private record Sighting(TrackedLocks member, HoldGroup group) {

        /** Each hold is confirmed from its start until its latest sample began. A handover leaves no overlap. */
        boolean clashesWith(Sighting other) {
            return !member.server().id().equals(other.member.server().id())
                    && group.mode().conflictsWith(other.group.mode())
                    && Math.max(group.since(), other.group.since())
                            < Math.min(member.startedAt(), other.member.startedAt());
        }
    }

    private DuplicateFinder() {}

    /** The duplicated keys, by lock name. A key that two members name differently is under both names. */
    public static Map<String, Set<DatabaseKey>> among(List<TrackedLocks> members) {
        List<List<Sighting>> bySize = members.stream()
                .map(DuplicateFinder::sightings)
                .filter(sightings -> !sightings.isEmpty())
                .sorted(Comparator.comparingLong(sightings -> sightings.stream()
                        .mapToLong(s -> s.group.acquisitions().size())
                        .sum()))
                .toList();
        Map<String, Set<DatabaseKey>> duplicated = new HashMap<>();
        Map<DatabaseKey, List<Sighting>> earlier = new HashMap<>();
        for (int i = 0; bySize.size() > 1 && i < bySize.size(); i++) {
            // The member with the most holds is only looked up, never indexed.
            boolean index = i < bySize.size() - 1;
            for (Sighting sighting : bySize.get(i)) {
                for (Acquisition acquisition : sighting.group.acquisitions()) {
                    if (acquisition.key().isAmbiguous()) {
                        continue;
                    }
                    DatabaseKey resource = DatabaseKey.of(sighting.group.session(), acquisition.key());
                    List<Sighting> others = index
                            ? earlier.computeIfAbsent(resource, r -> new ArrayList<>(1))
                            : earlier.getOrDefault(resource, List.of());
                    for (Sighting other : others) {
                        if (sighting.clashesWith(other)) {
                            Stream.of(sighting, other)
                                    .forEach(clash -> duplicated
                                            .computeIfAbsent(
                                                    clash.group.policy().name(), name -> new HashSet<>())
                                            .add(resource));
                        }
                    }
                    if (index) {
                        others.add(sighting);
                    }
                }
            }
        }
        return duplicated;
    }

    private static List<Sighting> sightings(TrackedLocks member) {
        return member.groups().stream()
                .filter(group -> !group.policy().isIgnored() && !group.policy().perMember())
                .map(group -> new Sighting(member, group))
                .toList();
    }
}
