package advisorylock.report;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Evidence;
import advisorylock.rule.Policy;
import advisorylock.track.Ages;
import advisorylock.track.HoldGroup;
import advisorylock.track.TrackedLocks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One member's latest sample, counted by lock name and ranked. */
public final class MemberLocks {
    private final TrackedLocks tracked;
    private final BlockingGraph graph;
    private final Map<String, Totals> totals = new HashMap<>();
    private final Map<KeyOfLock, Integer> waitersByKey = new HashMap<>();

    private long shownHolds;

    private record KeyOfLock(String lock, DatabaseKey key) {}

    MemberLocks(TrackedLocks tracked) {
        this.tracked = tracked;
        this.graph =
                tracked.waits().isEmpty() ? BlockingGraph.EMPTY : new BlockingGraph(tracked.waits(), tracked.groups());
        for (HoldGroup group : tracked.groups()) {
            int holds = group.acquisitions().size();
            long blockedNanos = group.policy().isIgnored() ? 0 : graph.blockedAgeNanos(group.session());
            add(group.policy(), Totals.ofHolds(holds, group.isOverdue() ? holds : 0, group.ages(), blockedNanos));
            group.contention().waiters().forEach(waiter -> add(group.policy(), Totals.of(waiter)));
            group.contention().pollers().forEach(poller -> add(group.policy(), Totals.of(poller)));
            if (!group.contention().waiters().isEmpty()) {
                KeyOfLock key = new KeyOfLock(group.policy().name(), group.firstKey());
                waitersByKey.merge(key, group.contention().waiters().size(), Integer::sum);
            }
        }
        // Nothing bounds the age of holds that a truncated sample only counted.
        Ages unknown = new Ages(0, 0, Evidence.UNBOUNDED);
        tracked.forEachOmitted((policy, count) -> add(policy, Totals.ofHolds(count, 0, unknown, 0)));
        tracked.strayWaiters().forEach(stray -> add(stray.policy(), Totals.of(stray.waiter())));
    }

    private void add(Policy policy, Totals more) {
        totals.merge(policy.name(), more, Totals::plus);
        shownHolds += policy.isIgnored() ? 0 : more.holders();
    }

    public TrackedLocks tracked() {
        return tracked;
    }

    public Totals totals(String lock) {
        return totals.getOrDefault(lock, Totals.NONE);
    }

    /** Waiters whose holder the sample did not show. They are counted, but stand behind no hold. */
    public int waitersWithoutHolder() {
        return tracked.strayWaiters().size();
    }

    /** Whether another session waits for a table, row or transaction of this holder. */
    boolean blocksOthers(HoldGroup group) {
        return graph.blockedAgeNanos(group.session()) > 0;
    }

    Set<String> names() {
        return totals.keySet();
    }

    /** All that wait for a hold's key under its name, behind whichever of the key's holders. */
    int waitersForKeyOf(Hold hold) {
        return waitersByKey.isEmpty() ? 0 : waitersByKey.getOrDefault(new KeyOfLock(hold.lock(), hold.key()), 0);
    }

    /** The number of holds that are not ignored. */
    long count() {
        return shownHolds;
    }

    /** The holds whose keys another server has granted too. */
    Stream<Hold> duplicates(Map<String, Set<DatabaseKey>> keysByLock) {
        return tracked.groups().stream()
                .filter(group -> group.status().duplicated())
                .flatMap(this::holdsOf)
                .filter(hold -> keysByLock.getOrDefault(hold.lock(), Set.of()).contains(hold.key()));
    }

    /** The same hold in this sample, if it goes on and is not ignored. */
    Optional<Hold> successor(Hold earlier) {
        return tracked.successor(earlier.group(), earlier.acquisition())
                .filter(group -> !group.policy().isIgnored())
                .map(group -> new Hold(group, earlier.acquisition(), graph));
    }

    /** Worst first: for each group, one hold that stands for all of it. */
    List<Hold> ranked(Predicate<HoldGroup> filter) {
        // Each rank is worked out once, since a member can have thousands of groups.
        List<Hold.Rank> ranks = new ArrayList<>();
        for (HoldGroup group : tracked.groups()) {
            if (!group.policy().isIgnored() && filter.test(group)) {
                ranks.add(Hold.firstOf(group, graph).rank());
            }
        }
        ranks.sort(null);
        return ranks.stream().map(Hold.Rank::hold).collect(Collectors.toCollection(ArrayList::new));
    }

    /** The first holds of a ranking, with each group in full. */
    List<Hold> expand(List<Hold> ranked, int limit) {
        return ranked.stream()
                .flatMap(first -> holdsOf(first.group()))
                .limit(limit)
                .toList();
    }

    private Stream<Hold> holdsOf(HoldGroup group) {
        return group.acquisitions().stream().map(acquisition -> new Hold(group, acquisition, graph));
    }
}
