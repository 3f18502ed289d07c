package advisorylock.report;

import advisorylock.lock.Identity;
import advisorylock.lock.Mode;
import advisorylock.lock.Session;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the few holds of a member that get series of their own. New series are rationed, unless a hold is urgent.
 *
 * @param admitted the series that were let in during the last hour, by their labels, and when
 */
public record KeySeriesSelector(List<Entry> entries, Map<Record, Long> admitted) {
    static final KeySeriesSelector EMPTY = new KeySeriesSelector(List.of(), Map.of());

    private static final int NEW_SERIES_PER_HOUR = 120;

    /** Churn uses up no more than this, which leaves some for holds that are contended or old. */
    private static final int NEW_SERIES_PER_HOUR_FOR_PLAIN_HOLDS = 80;

    private static final long HOUR_NANOS = TimeUnit.HOURS.toNanos(1);
    private static final long OLD_NANOS = TimeUnit.MINUTES.toNanos(5);

    /** The labels of a key's series. */
    public record KeyLabels(String lock, String database, String key) {}

    /** The labels of a hold's series. */
    public record HoldLabels(KeyLabels key, Mode mode, String session, Identity holder) {}

    /** A listed hold, and the number of waiters for its key. */
    public record Entry(HoldLabels labels, Hold hold, int keyWaiters) {}

    private record Candidate(Hold hold, @Nullable Entry incumbent, int rank) {}

    /** A hold that is not urgent must have lasted a sampling interval, or be waited for. */
    KeySeriesSelector next(MemberLocks locks, int maxKeys, long intervalNanos) {
        long now = locks.tracked().finishedAtNanos();
        List<Entry> continued = continued(locks);
        if (continued.size() <= maxKeys && continued.size() == locks.count()) {
            // Every hold has its slot already.
            return new KeySeriesSelector(continued, admitted);
        }
        Map<Record, Long> ledger = new HashMap<>(admitted);
        ledger.values().removeIf(at -> now - at > HOUR_NANOS);

        Map<HoldLabels, Entry> chosen = new LinkedHashMap<>();
        for (Candidate candidate :
                maxKeys == 0 ? List.<Candidate>of() : candidates(locks, continued, maxKeys, intervalNanos)) {
            if (chosen.size() == maxKeys) {
                break;
            }
            Hold hold = candidate.hold;
            Entry entry = candidate.incumbent != null
                    ? candidate.incumbent
                    : new Entry(labels(hold), hold, locks.waitersForKeyOf(hold));
            if (candidate.incumbent != null
                    || hold.trouble().isUrgent()
                    || (!chosen.containsKey(entry.labels) && admit(entry.labels, ledger, now, ration(hold, maxKeys)))) {
                chosen.putIfAbsent(entry.labels, entry);
            }
        }
        return new KeySeriesSelector(List.copyOf(chosen.values()), ledger);
    }

    /** The listed holds that go on under the same labels. */
    private List<Entry> continued(MemberLocks locks) {
        List<Entry> continued = new ArrayList<>(entries.size());
        for (Entry entry : entries) {
            locks.successor(entry.hold)
                    .filter(hold -> hasSameLabels(hold, entry.hold))
                    .ifPresent(hold -> continued.add(new Entry(entry.labels, hold, locks.waitersForKeyOf(hold))));
        }
        return continued;
    }

    private static boolean hasSameLabels(Hold later, Hold earlier) {
        Session now = later.group().session();
        Session before = earlier.group().session();
        return later.lock().equals(earlier.lock())
                && now.id() == before.id()
                && now.identity().equals(before.identity());
    }

    /** Best claim to a slot first. Within a kind of trouble, each lock name's worst hold leads, then those already listed. */
    private static List<Candidate> candidates(
            MemberLocks locks, List<Entry> continued, int maxKeys, long intervalNanos) {
        List<Hold> ranked = locks.ranked(group -> true);
        ranked.removeIf(hold -> !(hold.group().wasSeenTwice()
                || hold.ages().observed() >= intervalNanos
                || hold.group().contention().size() > 0
                || hold.group().isOverdue()));
        Map<String, Hold> worstOfLock = new LinkedHashMap<>();
        ranked.forEach(hold -> worstOfLock.putIfAbsent(hold.lock(), hold));

        List<Candidate> candidates = new ArrayList<>();
        Set<String> represented = new HashSet<>();
        for (Entry entry : continued) {
            Hold hold = entry.hold;
            Hold worst = worstOfLock.get(hold.lock());
            boolean leads =
                    (worst == null || Hold.WORST_FIRST.compare(hold, worst) <= 0) && represented.add(hold.lock());
            candidates.add(new Candidate(hold, entry, rank(hold, leads)));
        }
        worstOfLock.values().stream()
                .filter(hold -> !represented.contains(hold.lock()))
                .forEach(hold -> candidates.add(new Candidate(hold, null, rank(hold, true))));
        locks.expand(ranked, maxKeys).forEach(hold -> candidates.add(new Candidate(hold, null, rank(hold, false))));
        candidates.sort(Comparator.comparingInt(Candidate::rank));
        return candidates;
    }

    private static int rank(Hold hold, boolean leadsItsLock) {
        // A leader is no trouble, but it is the one hold that its name is looked up for.
        Hold.Trouble trouble = hold.trouble() == Hold.Trouble.LEADER ? Hold.Trouble.NONE : hold.trouble();
        return 2 * List.of(Hold.Trouble.values()).indexOf(trouble) + (leadsItsLock ? 0 : 1);
    }

    private static int ration(Hold hold, int maxKeys) {
        boolean deserving = hold.trouble() != Hold.Trouble.NONE || hold.ages().observed() > OLD_NANOS;
        boolean slotsNeedMore = 2 * maxKeys > NEW_SERIES_PER_HOUR_FOR_PLAIN_HOLDS;
        return deserving || slotsNeedMore ? NEW_SERIES_PER_HOUR : NEW_SERIES_PER_HOUR_FOR_PLAIN_HOLDS;
    }

    private static boolean admit(HoldLabels labels, Map<Record, Long> ledger, long now, int ration) {
        int added = (ledger.containsKey(labels) ? 0 : 1) + (ledger.containsKey(labels.key) ? 0 : 1);
        if (added > 0 && ledger.size() + added > ration) {
            return false;
        }
        ledger.putIfAbsent(labels, now);
        ledger.putIfAbsent(labels.key, now);
        return true;
    }

    private static HoldLabels labels(Hold hold) {
        Session session = hold.group().session();
        Identity holder = session.identity();
        String database = hold.key().database();
        return new HoldLabels(
                new KeyLabels(hold.lock(), database, hold.acquisition().key().text()),
                hold.group().mode(),
                session.label(),
                new Identity(database, holder.user(), holder.application(), holder.client()));
    }
}
