package advisorylock.report;

import advisorylock.lock.Grant;
import advisorylock.lock.KeySet;
import advisorylock.lock.Mode;
import advisorylock.lock.Resource;
import advisorylock.lock.Session;
import advisorylock.lock.Wait;
import advisorylock.rule.Policy;
import advisorylock.rule.Rules;
import advisorylock.track.Batch;
import advisorylock.track.Observation;
import advisorylock.track.Waiting;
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
public final class Findings {
    private final Observation observation;
    private final List<Batch> batches;
    private final Map<String, Totals> totals = new HashMap<>();
    private final Map<Long, Long> blockedAgeBySlot = new HashMap<>();
    private final Map<Batch, Map<Grant, List<Waiter>>> queues = new HashMap<>();
    private final Map<KeyOfLock, Integer> waitersByKey = new HashMap<>();
    private int waitersWithoutHolder;

    private record KeyOfLock(String lock, Resource resource) {}

    private record Held(Batch batch, Grant grant) {}

    Findings(Observation observation, Rules rules) {
        this.observation = observation;
        this.batches = observation.batches();
        Map<Resource, List<Waiting>> waits = new HashMap<>();
        for (Waiting waiting : observation.waits()) {
            Wait request = waiting.request();
            if (request.target() instanceof Wait.ForKey wanted) {
                waits.computeIfAbsent(Resource.of(request.session(), wanted.key()), resource -> new ArrayList<>())
                        .add(waiting);
            } else if (request.target() instanceof Wait.BehindSessions behind) {
                behind.slots().forEach(slot -> blockedAgeBySlot.merge(slot, waiting.age(), Math::max));
            }
        }
        batches.forEach(batch -> totalsOf(batch.policy()).add(batch, blockedAge(batch)));

        Map<Resource, List<Held>> holders = holdersOf(waits.keySet());
        waits.forEach((resource, queue) -> {
            List<Held> worstFirst = new ArrayList<>(holders.getOrDefault(resource, List.of()));
            worstFirst.sort(Comparator.comparing((Held held) -> !held.batch.isOverdue())
                    .thenComparingLong(held -> held.batch.since()));
            queue.sort(Comparator.comparingLong(Waiting::age).reversed());
            queue.forEach(waiting -> place(waiting, resource, worstFirst, rules));
        });
    }

    private Map<Resource, List<Held>> holdersOf(Set<Resource> wanted) {
        Map<Resource, List<Held>> holders = new HashMap<>();
        if (wanted.isEmpty()) {
            return holders;
        }
        KeySet keys = new KeySet(wanted.stream().map(Resource::key).toList());
        for (Batch batch : batches) {
            keys.forEachAmong(
                    batch.grants(),
                    grant -> holders.computeIfAbsent(
                                    Resource.of(batch.session(), grant.key()), resource -> new ArrayList<>())
                            .add(new Held(batch, grant)));
        }
        return holders;
    }

    private void place(Waiting waiting, Resource resource, List<Held> worstFirst, Rules rules) {
        Session session = waiting.request().session();
        Mode mode = ((Wait.ForKey) waiting.request().target()).mode();
        Held ahead = holdAhead(session, mode, worstFirst);
        Policy policy = ahead == null
                ? rules.forHolder(session.identity(), resource.key().form()).apply(resource.key())
                : ahead.batch.policy();
        boolean overdue = policy.hasLimits()
                && (waiting.age() > policy.maxWait().toNanos() || (ahead != null && ahead.batch.isOverdue()));
        Waiter waiter = new Waiter(session, mode, waiting.age(), overdue);
        totalsOf(policy).add(waiter);
        waitersByKey.merge(new KeyOfLock(policy.name(), resource), 1, Integer::sum);
        if (ahead == null) {
            waitersWithoutHolder++;
        } else {
            queues.computeIfAbsent(ahead.batch, batch -> new LinkedHashMap<>())
                    .computeIfAbsent(ahead.grant, grant -> new ArrayList<>())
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
            if (held.batch.session().slot() != waiter.slot()) {
                if (held.batch.mode().conflictsWith(mode)) {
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

    private long blockedAge(Batch batch) {
        return blockedAgeBySlot.isEmpty() || batch.policy().isIgnored()
                ? 0
                : blockedAgeBySlot.getOrDefault(batch.session().slot(), 0L);
    }

    public Observation observation() {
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
        for (Batch batch : batches) {
            count += !batch.policy().isIgnored() && filter.test(batch.policy())
                    ? batch.grants().size()
                    : 0;
        }
        return count;
    }

    /** The holds of these keys under a lock name. */
    Stream<Hold> holdsOf(String lock, Set<Resource> resources) {
        return holdersOf(resources).entrySet().stream()
                .filter(held -> resources.contains(held.getKey()))
                .flatMap(held -> held.getValue().stream())
                .filter(held -> held.batch.policy().name().equals(lock))
                .map(held -> hold(held.batch, held.grant));
    }

    /** The same hold in this observation, if it goes on and can be listed. */
    Optional<Hold> successor(Hold earlier) {
        return observation
                .successor(earlier.batch(), earlier.grant())
                .filter(batch -> !batch.policy().isIgnored())
                .map(batch -> hold(batch, earlier.grant()));
    }

    /** Worst first: each contended hold, and for each batch one hold that stands for the rest of it. */
    List<Hold> ranked(Predicate<Policy> filter) {
        List<Hold> ranked = new ArrayList<>();
        for (Batch batch : batches) {
            if (!batch.policy().isIgnored() && filter.test(batch.policy())) {
                queues.getOrDefault(batch, Map.of()).keySet().forEach(grant -> ranked.add(hold(batch, grant)));
                addUncontended(batch, 1, ranked);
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
                addUncontended(ranked.get(i).batch(), limit - holds.size(), holds);
            } else {
                holds.add(ranked.get(i));
            }
        }
        return holds;
    }

    private void addUncontended(Batch batch, int most, List<Hold> into) {
        for (int i = 0, added = 0; i < batch.grants().size() && added < most; i++) {
            Hold hold = hold(batch, batch.grants().get(i));
            if (hold.waiters().isEmpty()) {
                into.add(hold);
                added++;
            }
        }
    }

    private Hold hold(Batch batch, Grant grant) {
        Map<Grant, List<Waiter>> contended = queues.get(batch);
        return new Hold(
                batch,
                grant,
                contended == null ? List.of() : contended.getOrDefault(grant, List.of()),
                blockedAge(batch));
    }
}
