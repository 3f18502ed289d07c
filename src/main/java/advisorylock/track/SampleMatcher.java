package advisorylock.track;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.rule.Policy;
import advisorylock.track.Event.EndedBy;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Matches one sample against the holds known before it: which go on, which are new, and which have ended. */
final class SampleMatcher {
    /** A holder that is cut short keeps this many unseen keys in memory, or as many as were listed if that is more. */
    private static final int LEAST_ROOM_FOR_UNSEEN = 1000;

    private final @Nullable TrackedLocks previous;
    private final Sample sample;
    private final HoldNamer namer;
    private final TrackingDelays delays;
    private final Consumer<Event> events;
    private boolean keysChanged;

    /** The previous locks are null if there are none, or none of the same server. */
    SampleMatcher(
            @Nullable TrackedLocks previous,
            Sample sample,
            HoldNamer namer,
            TrackingDelays delays,
            Consumer<Event> events) {
        this.previous = previous;
        this.sample = sample;
        this.namer = namer;
        this.delays = delays;
        this.events = events;
        this.keysChanged = previous == null || previous.isRestored();
    }

    Map<SessionHolds.Id, SessionHolds> match() {
        Map<SessionHolds.Id, SessionHolds> before =
                previous == null ? new HashMap<>() : new HashMap<>(previous.bySession());
        Map<SessionHolds.Id, SessionHolds> after = new LinkedHashMap<>();
        for (SessionLocks locks : sample.held()) {
            SessionHolds.Id id = new SessionHolds.Id(locks.session().slot(), locks.mode(), locks.form());
            after.put(id, follow(before.remove(id), locks));
        }
        before.values().forEach(missing -> missing.all().forEach(group -> end(group, howItEnded(group))));
        return after;
    }

    /** Whether any hold has begun or ended, or come back into view. */
    boolean keysChanged() {
        return keysChanged;
    }

    private SessionHolds follow(@Nullable SessionHolds known, SessionLocks locks) {
        // A saved state lacks the holds that were ignored, so it proves nothing absent.
        long absentAt = known != null
                ? known.completeAt()
                : previous == null || previous.isRestored() ? Timeline.NEVER : previous.startedAtNanos();
        List<HoldGroup> all = known == null ? List.of() : known.all();
        List<HoldGroup> candidates = new ArrayList<>(all.size());
        for (HoldGroup group : all) {
            if (!group.session().isContinuedBy(locks.session())) {
                end(group, EndedBy.SESSION_ENDED);
            } else if (isEndedByNewTransaction(group, locks.session())) {
                end(group, EndedBy.RELEASED);
            } else {
                candidates.add(group);
            }
        }
        List<HoldGroup> seen = new ArrayList<>(candidates.size());
        List<HoldGroup> unseen = new ArrayList<>();
        List<Acquisition> sampled = locks.acquisitions();
        if (known != null
                && candidates.size() == all.size()
                && known.unseen().isEmpty()
                && known.sampled().equals(sampled)) {
            sampled = known.sampled();
            candidates.forEach(group -> extend(group, locks, seen));
        } else {
            keysChanged = true;
            List<Acquisition> fresh = candidates.isEmpty() ? sampled : compareKeys(candidates, locks, seen, unseen);
            if (!fresh.isEmpty()) {
                seen.addAll(namer.begin(locks, fresh, sample, absentAt));
            }
        }
        return new SessionHolds(
                sampled,
                GroupMerger.mergeIfMany(seen),
                unseen,
                locks.omitted(),
                locks.omitted() == 0 ? sample.startedAtNanos() : absentAt);
    }

    /** Sorts the known holds into seen, unseen and ended, and returns the keys that are new. */
    private List<Acquisition> compareKeys(
            List<HoldGroup> known, SessionLocks locks, List<HoldGroup> seen, List<HoldGroup> unseen) {
        KeyMatcher matcher = new KeyMatcher(locks.acquisitions());
        int room = Math.max(LEAST_ROOM_FOR_UNSEEN, locks.acquisitions().size());
        known.sort(Comparator.comparingLong(HoldGroup::since));
        for (HoldGroup group : known) {
            BitSet found = matcher.match(group.acquisitions());
            HoldGroup kept = group.select(found);
            HoldGroup missing = group.without(found);
            if (kept != null) {
                extend(kept, locks, seen);
            }
            if (missing != null && locks.omitted() == 0) {
                end(missing, EndedBy.RELEASED);
            } else if (missing != null && room > 0) {
                BitSet fitting = new BitSet();
                fitting.set(0, Math.min(room, missing.acquisitions().size()));
                unseen.add(requireNonNull(missing.select(fitting)));
                room -= fitting.length();
            }
        }
        return matcher.unmatched();
    }

    /** A lock that is proved to be the session's goes on, whatever its rule says, or a leak would never be overdue. */
    private static boolean isEndedByNewTransaction(HoldGroup group, Session holder) {
        String before = group.session().activity().transaction();
        return group.policy().scope() == Policy.Scope.TRANSACTION
                && !group.history().sessionScoped()
                && !before.equals(holder.activity().transaction());
    }

    private void extend(HoldGroup group, SessionLocks locks, List<HoldGroup> seen) {
        TrackedLocks before = requireNonNull(previous);
        HoldGroup extended =
                group.extend(locks, sample, before.finishedAtNanos() - before.startedAtNanos(), isAfterGap(group));

        if (extended.session().identity().equals(group.session().identity())) {
            seen.add(extended);
        } else {
            keysChanged = true;
            namer.rename(extended).forEach(seen::add);
        }
    }

    private boolean isAfterGap(HoldGroup group) {
        return requireNonNull(previous).isRestored()
                || sample.startedAtNanos() - group.timeline().lastSeenAt() > delays.longestWithoutGapNanos();
    }

    private EndedBy howItEnded(HoldGroup group) {
        Boolean connected = sample.stillConnected().get(group.session().slot());
        if (group.session().isPrepared() || Boolean.TRUE.equals(connected)) {
            return EndedBy.RELEASED;
        }
        // During a gap it may have let go long before it disconnected.
        return connected == null || isAfterGap(group) ? EndedBy.UNKNOWN : EndedBy.SESSION_ENDED;
    }

    private void end(HoldGroup group, EndedBy by) {
        keysChanged = true;
        events.accept(new Event.Ended(group, by));
    }
}
