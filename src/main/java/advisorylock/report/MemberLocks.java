package advisorylock.report;

import advisorylock.lock.Acquisition;
import advisorylock.lock.DatabaseKey;
import advisorylock.lock.KeySet;
import advisorylock.lock.Mode;
import advisorylock.lock.Session;
import advisorylock.lock.Wait;
import advisorylock.rule.Policy;
import advisorylock.rule.Rules;
import advisorylock.track.HoldGroup;
import advisorylock.track.TrackedLocks;
import advisorylock.track.TrackedWait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One observation, with each waiter put behind a hold and everything counted. */
public final class MemberLocks {
    private final TrackedLocks observation;
    private final List<HoldGroup> groups;
    private final Map<String, Totals> totals = new HashMap<>();
    private final Map<Long, Long> blockedAgeBySlot = new HashMap<>();
    private final Map<HoldGroup, Map<Acquisition, List<Waiter>>> queues = new HashMap<>();
    private final Map<KeyOfLock, Integer> waitersByKey = new HashMap<>();
    private int waitersWithoutHolder;

    private record KeyOfLock(String lock, DatabaseKey resource) {}

    private record Held(HoldGroup group, Acquisition acquisition) {}

    MemberLocks(TrackedLocks observation, Rules rules) {
        this.observation = observation;
        this.groups = observation.groups();
        Map<DatabaseKey, List<TrackedWait>> waits = new HashMap<>();
        for (TrackedWait waiting : observation.waits()) {
            Wait request = waiting.request();
            if (request.target() instanceof Wait.ForKey wanted) {
                waits.computeIfAbsent(DatabaseKey.of(request.session(), wanted.key()), resource -> new ArrayList<>())
                        .add(waiting);
            } else if (request.target() instanceof Wait.BehindSessions behind) {
                behind.blockers().forEach(blocker -> blockedAgeBySlot.merge(blocker.slot(), waiting.age(), Math::max));
            }
        }
        groups.forEach(group -> totalsOf(group.policy()).add(group, blockedAge(group)));

        Map<DatabaseKey, List<Held>> holders = holdersOf(waits.keySet());
        waits.forEach((resource, queue) -> {
            List<Held> worstFirst = new ArrayList<>(holders.getOrDefault(resource, List.of()));
            worstFirst.sort(Comparator.comparing((Held held) -> !held.group.isOverdue())
                    .thenComparingLong(held -> held.group.since()));
            queue.sort(Comparator.comparingLong(TrackedWait::age).reversed());
            queue.forEach(waiting -> place(waiting, resource, worstFirst, rules));
        });
    }

    private Map<DatabaseKey, List<Held>> holdersOf(Set<DatabaseKey> wanted) {
        Map<DatabaseKey, List<Held>> holders = new HashMap<>();
        if (wanted.isEmpty()) {
            return holders;
        }
        KeySet keys = new KeySet(wanted.stream().map(DatabaseKey::key).toList());
        for (HoldGroup group : groups) {
            keys.forEachAmong(
                    group.acquisitions(),
                    acquisition -> holders.computeIfAbsent(
                                    DatabaseKey.of(group.session(), acquisition.key()), resource -> new ArrayList<>())
                            .add(new Held(group, acquisition)));
        }
        return holders;
    }

    private void place(TrackedWait waiting, DatabaseKey resource, List<Held> worstFirst, Rules rules) {
        Session session = waiting.request().session();
        Mode mode = ((Wait.ForKey) waiting.request().target()).mode();
        Held ahead = holdAhead(session, mode, worstFirst);
        Policy policy = ahead == null
                ? rules.forHolder(session.identity(), resource.key().form()).apply(resource.key())
                : ahead.group.policy();
        boolean overdue = policy.hasLimits()
                && (waiting.age() > policy.maxWait().toNanos() || (ahead != null && ahead.group.isOverdue()));
        Waiter waiter = new Waiter(session, mode, waiting.age(), overdue);
        totalsOf(policy).add(waiter);
        waitersByKey.merge(new KeyOfLock(policy.name(), resource), 1, Integer::sum);
        if (ahead == null) {
            waitersWithoutHolder++;
        } else {
            queues.computeIfAbsent(ahead.group, group -> new LinkedHashMap<>())
                    .computeIfAbsent(ahead.acquisition, acquisition -> new ArrayList<>())
                    .add(waiter);
        }
    }

    /**
     * Another session's hold in a conflicting mode, or else any: a shared request can queue behind an exclusive waiter
     * while only shared locks are granted.
     */
    private static @Nullable Held holdAhead(Session waiter, Mode mode, List<Held> worstFirst) {
        Held compatible = null;
        for (Held held : worstFirst) {
            if (held.group.session().slot() != waiter.slot()) {
                if (held.group.mode().conflictsWith(mode)) {
                    return held;
                }
                compatible = compatible == null ? held : compatible;
            }
        }
        return compatible;
    }

    private Totals totalsOf(Policy policy) {
        return totals.computeIfAbsent(policy.name(), name -> new Totals());
    }

    private long blockedAge(HoldGroup group) {
        return blockedAgeBySlot.isEmpty() || group.policy().isIgnored()
                ? 0
                : blockedAgeBySlot.getOrDefault(group.session().slot(), 0L);
    }

    public TrackedLocks observation() {
        return observation;
    }

    public Totals totals(String lock) {
        return totals.getOrDefault(lock, Totals.NONE);
    }

    /** Waiters whose holder the sample did not show. They are counted, but stand behind no hold. */
    public int waitersWithoutHolder() {
        return waitersWithoutHolder;
    }

    Set<String> names() {
        return totals.keySet();
    }

    /** All that wait for a hold's key under its name, behind whichever of the key's holders. */
    int waitersForKeyOf(Hold hold) {
        return waitersByKey.isEmpty() ? 0 : waitersByKey.getOrDefault(new KeyOfLock(hold.lock(), hold.resource()), 0);
    }

    /** The number of holds that could be listed. */
    long count(Predicate<Policy> filter) {
        long count = 0;
        for (HoldGroup group : groups) {
            count += !group.policy().isIgnored() && filter.test(group.policy())
                    ? group.acquisitions().size()
                    : 0;
        }
        return count;
    }

    /** The holds of these keys under a lock name. */
    Stream<Hold> holdsOf(String lock, Set<DatabaseKey> resources) {
        return holdersOf(resources).entrySet().stream()
                .filter(held -> resources.contains(held.getKey()))
                .flatMap(held -> held.getValue().stream())
                .filter(held -> held.group.policy().name().equals(lock))
                .map(held -> hold(held.group, held.acquisition));
    }

    /** The same hold in this observation, if it goes on and can be listed. */
    Optional<Hold> successor(Hold earlier) {
        return observation
                .successor(earlier.group(), earlier.acquisition())
                .filter(group -> !group.policy().isIgnored())
                .map(group -> hold(group, earlier.acquisition()));
    }

    /** Worst first: each contended hold, and for each batch one hold that stands for the rest of it. */
    List<Hold> ranked(Predicate<Policy> filter) {
        List<Hold> ranked = new ArrayList<>();
        for (HoldGroup group : groups) {
            if (!group.policy().isIgnored() && filter.test(group.policy())) {
                queues.getOrDefault(group, Map.of())
                        .keySet()
                        .forEach(acquisition -> ranked.add(hold(group, acquisition)));
                addUncontended(group, 1, ranked);
            }
        }
        ranked.sort(Hold.WORST_FIRST);
        return ranked;
    }

    /** The first holds of a ranking, with each batch in full. */
    List<Hold> expand(List<Hold> ranked, int limit) {
        List<Hold> holds = new ArrayList<>();
        for (int i = 0; i < ranked.size() && holds.size() < limit; i++) {
            if (ranked.get(i).waiters().isEmpty()) {
                addUncontended(ranked.get(i).group(), limit - holds.size(), holds);
            } else {
                holds.add(ranked.get(i));
            }
        }
        return holds;
    }

    private void addUncontended(HoldGroup group, int most, List<Hold> into) {
        for (int i = 0, added = 0; i < group.acquisitions().size() && added < most; i++) {
            Hold hold = hold(group, group.acquisitions().get(i));
            if (hold.waiters().isEmpty()) {
                into.add(hold);
                added++;
            }
        }
    }

    private Hold hold(HoldGroup group, Acquisition acquisition) {
        Map<Acquisition, List<Waiter>> contended = queues.get(group);
        return new Hold(
                group,
                acquisition,
                contended == null ? List.of() : contended.getOrDefault(acquisition, List.of()),
                blockedAge(group));
    }
}
