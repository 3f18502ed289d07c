package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.PackedList;
import advisorylock.lock.Session;
import advisorylock.lock.Wait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts each waiter and poller behind the hold that is in its way, and has every hold judged. */
final class ContentionAnalyzer {
    private final Map<DatabaseKey, HoldJudge.Queue> wanted = new LinkedHashMap<>();
    private final Map<DatabaseKey, List<HoldGroup>> holders = new HashMap<>();
    private final IdentityHashMap<HoldGroup, HoldJudge.Queue> queues = new IdentityHashMap<>();
    private final List<StrayWaiter> strays = new ArrayList<>();
    private final HoldNamer namer;
    private final HoldJudge judge;

    ContentionAnalyzer(List<TrackedWait> waits, Pollers pollers, HoldNamer namer, HoldJudge judge) {
        this.namer = namer;
        this.judge = judge;
        for (TrackedWait wait : waits) {
            if (wait.request().target() instanceof Wait.ForKey target) {
                queueFor(wait.request().session(), target.key()).waits.add(wait);
            }
        }
        for (Pollers.Poller poller : pollers.sessions()) {
            Key key = poller.wanted();
            if (key != null) {
                queueFor(poller.refusal().session(), key).pollers.add(poller);
            }
        }
    }

    private HoldJudge.Queue queueFor(Session session, Key key) {
        return wanted.computeIfAbsent(DatabaseKey.of(session, key), absent -> new HoldJudge.Queue());
    }

    private HoldJudge.Queue queueBehind(HoldGroup hold) {
        return queues.computeIfAbsent(hold, absent -> new HoldJudge.Queue());
    }

    /** Replaces the groups in the map with judged ones, and returns the waiters that stand behind no hold. */
    List<StrayWaiter> place(Map<SessionHolds.Id, SessionHolds> bySession) {
        if (!wanted.isEmpty()) {
            findHolders(bySession);
            wanted.forEach(this::place);
        }
        bySession.replaceAll((id, holds) -> {
            List<HoldGroup> judged = new ArrayList<>(holds.seen().size());
            for (HoldGroup group : holds.seen()) {
                HoldJudge.Queue queue = queues.isEmpty() ? null : queues.get(group);
                boolean sharesKeys =
                        queue != null && bySession.containsKey(new SessionHolds.Id(id.slot(), Mode.SHARED, id.form()));
                judged.add(judge.judge(group, queue, sharesKeys));
            }
            return holds.withSeen(judged);
        });
        return strays;
    }

    /** A key that was wanted before has its own group already, so large groups are searched only for the others. */
    private void findHolders(Map<SessionHolds.Id, SessionHolds> bySession) {
        Set<DatabaseKey> missing = new HashSet<>(wanted.keySet());
        for (SessionHolds holds : bySession.values()) {
            for (HoldGroup group : holds.seen()) {
                if (group.acquisitions().size() == 1 && noteHolder(group) && group.mode() == Mode.EXCLUSIVE) {
                    missing.remove(group.firstKey());
                }
            }
        }
        if (!missing.isEmpty()) {
            int[] hashes = missing.stream()
                    .mapToInt(key -> key.key().hashCode())
                    .sorted()
                    .toArray();
            bySession.replaceAll((id, holds) -> {
                List<HoldGroup> split = new ArrayList<>();
                holds.seen().forEach(group -> splitOffWanted(group, hashes, split));
                return holds.withSeen(split);
            });
        }
    }

    private void splitOffWanted(HoldGroup group, int[] hashes, List<HoldGroup> into) {
        List<Acquisition> keys = group.acquisitions();
        BitSet found = new BitSet();
        for (int i = 0; keys.size() > 1 && i < keys.size(); i++) {
            if (Arrays.binarySearch(hashes, PackedList.keyHash(keys, i)) >= 0) {
                HoldGroup single = group.withKeys(List.of(keys.get(i)));
                if (noteHolder(single)) {
                    into.add(single);
                    found.set(i);
                }
            }
        }
        HoldGroup rest = found.isEmpty() ? group : group.without(found);
        if (rest != null) {
            into.add(rest);
        }
    }

    private boolean noteHolder(HoldGroup single) {
        DatabaseKey key = single.firstKey();
        return wanted.containsKey(key)
                && holders.computeIfAbsent(key, absent -> new ArrayList<>()).add(single);
    }

    private void place(DatabaseKey key, HoldJudge.Queue contenders) {
        List<HoldGroup> worstFirst = holders.getOrDefault(key, new ArrayList<>());
        worstFirst.sort(Comparator.comparing((HoldGroup group) -> !HoldJudge.isOverdue(group))
                .thenComparingLong(HoldGroup::since));
        for (TrackedWait wait : contenders.waits) {
            Session session = wait.request().session();
            HoldGroup ahead = holdAhead(session, ((Wait.ForKey) wait.request().target()).mode(), worstFirst);
            if (ahead == null) {
                strays.add(judge.stray(wait, key, namer.nameOf(session, key.key())));
            } else {
                queueBehind(ahead).waits.add(wait);
            }
        }
        for (Pollers.Poller poller : contenders.pollers) {
            HoldGroup ahead =
                    holdAhead(poller.refusal().session(), poller.refusal().mode(), worstFirst);
            // Skipping a busy lock is normal, so only lasting jobs have pollers.
            if (ahead != null && ahead.policy().hasLimits() && (ahead.wasSeenTwice() || HoldJudge.isOverdue(ahead))) {
                queueBehind(ahead).pollers.add(poller);
            }
        }
    }

    /**
     * Another session's hold in a conflicting mode, or else any: a shared request can queue behind an exclusive waiter
     * while only shared locks are granted.
     */
    private static @Nullable HoldGroup holdAhead(Session contender, Mode mode, List<HoldGroup> worstFirst) {
        HoldGroup compatible = null;
        for (HoldGroup group : worstFirst) {
            if (group.session().slot() != contender.slot()) {
                if (group.mode().conflictsWith(mode)) {
                    return group;
                }
                compatible = compatible == null ? group : compatible;
            }
        }
        return compatible;
    }
}
