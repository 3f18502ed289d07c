package advisorylock.track;

import advisorylock.lock.Grant;
import advisorylock.lock.Resource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds keys that two servers of a cluster have granted in conflicting modes at the same time. */
public final class Duplicates {

    private record Sighting(Observation member, Batch batch) {

        /** Each hold is confirmed from its start until its latest sample began. A handover leaves no overlap. */
        boolean clashesWith(Sighting other) {
            return !member.server().id().equals(other.member.server().id())
                    && batch.mode().conflictsWith(other.batch.mode())
                    && Math.max(batch.since(), other.batch.since())
                            < Math.min(member.startedAt(), other.member.startedAt());
        }
    }

    private Duplicates() {}

    /** The duplicated keys, by lock name. A key that two members name differently is under both names. */
    public static Map<String, Set<Resource>> among(List<Observation> members) {
        List<List<Sighting>> bySize = members.stream()
                .map(Duplicates::sightings)
                .filter(sightings -> !sightings.isEmpty())
                .sorted(Comparator.comparingLong(sightings -> sightings.stream()
                        .mapToLong(s -> s.batch.grants().size())
                        .sum()))
                .toList();
        Map<String, Set<Resource>> duplicated = new HashMap<>();
        Map<Resource, List<Sighting>> earlier = new HashMap<>();
        for (int i = 0; bySize.size() > 1 && i < bySize.size(); i++) {
            // The member with the most holds is only looked up, never indexed.
            boolean index = i < bySize.size() - 1;
            for (Sighting sighting : bySize.get(i)) {
                for (Grant grant : sighting.batch.grants()) {
                    if (grant.key().isAmbiguous()) {
                        continue;
                    }
                    Resource resource = Resource.of(sighting.batch.session(), grant.key());
                    List<Sighting> others = index
                            ? earlier.computeIfAbsent(resource, r -> new ArrayList<>(1))
                            : earlier.getOrDefault(resource, List.of());
                    for (Sighting other : others) {
                        if (sighting.clashesWith(other)) {
                            Stream.of(sighting, other)
                                    .forEach(clash -> duplicated
                                            .computeIfAbsent(
                                                    clash.batch.policy().name(), name -> new HashSet<>())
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

    private static List<Sighting> sightings(Observation member) {
        return member.batches().stream()
                .filter(batch -> !batch.policy().isIgnored() && !batch.policy().perMember())
                .map(batch -> new Sighting(member, batch))
                .toList();
    }
}
