package advisorylock.track;

import advisorylock.lock.PackedList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a slow leak from costing more than a sudden one. A session that gains keys in every sample would have a group
 * for each sample, so past a hundred groups those of nearly the same age are merged, and take the younger age.
 */
final class GroupMerger {
    private static final int MOST_EXACT_GROUPS = 100;
    /** No age is understated by more than this share of it. */
    private static final int PRECISION = 16;

    private GroupMerger() {}

    static List<HoldGroup> mergeIfMany(List<HoldGroup> groups) {
        if (groups.size() <= MOST_EXACT_GROUPS) {
            return groups;
        }
        List<HoldGroup> merged = new ArrayList<>();
        Map<String, Integer> previousByName = new HashMap<>();
        for (HoldGroup group : groups.stream()
                .sorted(Comparator.comparingLong(HoldGroup::since))
                .toList()) {
            Integer previous = previousByName.get(group.policy().name());
            if (previous != null && previous >= 0 && canMerge(merged.get(previous), group)) {
                HoldGroup older = merged.get(previous);
                merged.set(
                        previous,
                        group.withKeys(PackedList.concat(older.acquisitions(), group.acquisitions()))
                                .withTimeline(older.timeline().mergedWith(group.timeline())));
            } else {
                // The oldest of each name stays exact, since its age is the lock's.
                previousByName.put(group.policy().name(), previous == null ? -1 : merged.size());
                merged.add(group);
            }
        }
        return merged;
    }

    private static boolean canMerge(HoldGroup older, HoldGroup younger) {
        long earliest = older.timeline().notBefore();
        return earliest != Timeline.NEVER
                && younger.since() - earliest <= younger.ages().observed() / PRECISION
                && older.status().equals(younger.status())
                && older.contention().samplesWanted() + younger.contention().samplesWanted() == 0;
    }
}
