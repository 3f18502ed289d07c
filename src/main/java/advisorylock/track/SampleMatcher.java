package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Sample;
import advisorylock.lock.SessionLocks;
import advisorylock.rule.Rules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Matches one sample against the observation before it: which holds go on, which are new, and which have ended. */
final class SampleMatcher {
    private final @Nullable TrackedLocks previous;
    private final Sample sample;
    private final boolean complete;
    private final TrackedLocks.Complete lastComplete;
    private final HoldNamer naming;
    private final Consumer<Event> events;

    /** The previous observation is null if there was none, or none of the same server. */
    SampleMatcher(@Nullable TrackedLocks previous, Sample sample, Rules rules, Consumer<Event> events) {
        this.previous = previous;
        this.sample = sample;
        this.complete = !sample.isTruncated();
        this.lastComplete = previous == null ? TrackedLocks.Complete.NONE : previous.lastComplete();
        this.naming = new HoldNamer(rules, events);
        this.events = events;
    }

    TrackedLocks result() {
        Map<SessionHolds.Id, SessionHolds> before =
                previous == null ? new HashMap<>() : new HashMap<>(previous.holdings());
        Map<SessionHolds.Id, SessionHolds> after = new LinkedHashMap<>();
        int holds = 0;
        for (SessionLocks claim : sample.held()) {
            SessionHolds.Id id = new SessionHolds.Id(claim.session().slot(), claim.mode(), claim.form());
            after.put(id, follow(before.remove(id), claim));
            holds += claim.acquisitions().size();
        }
        before.forEach((id, missing) -> {
            if (complete) {
                missing.all().forEach(this::end);
            } else {
                after.put(id, new SessionHolds(List.of(), List.of(), missing.all()));
            }
        });
        if (!complete) {
            forgetUnseenBeyond(Math.max(holds, lastComplete.holds()), after);
        }
        return new TrackedLocks(
                sample.server(),
                sample.startedAtNanos(),
                sample.finishedAtNanos(),
                after,
                TrackedWait.follow(sample, previous),
                complete ? new TrackedLocks.Complete(sample.startedAtNanos(), holds) : lastComplete);
    }

    private SessionHolds follow(@Nullable SessionHolds known, SessionLocks claim) {
        List<HoldGroup> candidates = new ArrayList<>();
        boolean allGoOn = known != null && known.unseen().isEmpty();
        for (HoldGroup group : known == null ? List.<HoldGroup>of() : known.all()) {
            if (group.session().isContinuedBy(claim.session()) && !group.isEndedByTransactionOf(claim)) {
                candidates.add(group);
            } else {
                end(group);
                allGoOn = false;
            }
        }
        if (candidates.isEmpty()) {
            return new SessionHolds(claim.acquisitions(), begin(claim, claim.acquisitions()), List.of());
        }
        if (known != null && allGoOn && known.sampled().equals(claim.acquisitions())) {
            List<HoldGroup> seen = new ArrayList<>(candidates.size());
            candidates.forEach(group -> extend(group, claim, seen));
            return new SessionHolds(known.sampled(), seen, List.of());
        }
        return compareKeys(candidates, claim);
    }

    private SessionHolds compareKeys(List<HoldGroup> candidates, SessionLocks claim) {
        Set<Acquisition> fresh = new LinkedHashSet<>(claim.acquisitions());
        List<HoldGroup> seen = new ArrayList<>();
        List<HoldGroup> unseen = new ArrayList<>();
        for (HoldGroup group : candidates) {
            List<Acquisition> kept = new ArrayList<>();
            List<Acquisition> missing = new ArrayList<>();
            group.acquisitions().forEach(acquisition -> (fresh.remove(acquisition) ? kept : missing).add(acquisition));
            if (!kept.isEmpty()) {
                extend(missing.isEmpty() ? group : group.with(kept, group.policy()), claim, seen);
            }
            if (!missing.isEmpty()) {
                Consumer<HoldGroup> fate = complete ? this::end : unseen::add;
                fate.accept(group.with(missing, group.policy()));
            }
        }
        if (!fresh.isEmpty()) {
            seen.addAll(begin(
                    claim, fresh.size() == claim.acquisitions().size() ? claim.acquisitions() : List.copyOf(fresh)));
        }
        return new SessionHolds(claim.acquisitions(), seen, unseen);
    }

    private List<HoldGroup> begin(SessionLocks claim, List<Acquisition> acquisitions) {
        return naming.begin(claim, acquisitions, sample, lastComplete.startedAt());
    }

    private void extend(HoldGroup group, SessionLocks claim, List<HoldGroup> seen) {
        long previousDuration = previous == null ? 0 : previous.finishedAt() - previous.startedAt();
        HoldGroup extended = group.extend(claim, sample, previousDuration);
        if (!extended.isOverdue()) {
            // If it was, then that was in a transaction which has ended.
            end(group);
        }
        if (extended.session().identity().equals(group.session().identity())) {
            seen.add(naming.noteOverdue(group.isOverdue(), extended));
        } else {
            naming.rename(extended, group.isOverdue()).forEach(seen::add);
        }
    }

    private void end(HoldGroup group) {
        if (group.isOverdue()) {
            events.accept(new Event(Event.Type.ENDED, group));
        }
    }

    /** Truncated samples end no hold, so churn behind them would fill the memory. The longest known are kept. */
    private static void forgetUnseenBeyond(int room, Map<SessionHolds.Id, SessionHolds> holdings) {
        List<HoldGroup> unseen = holdings.values().stream()
                .flatMap(holding -> holding.unseen().stream())
                .sorted(Comparator.comparingLong(HoldGroup::firstSeenAt))
                .toList();
        Set<HoldGroup> kept = new HashSet<>();
        int left = room;
        for (HoldGroup group : unseen) {
            left -= group.acquisitions().size();
            if (left >= 0) {
                kept.add(group);
            }
        }
        holdings.replaceAll((id, holding) -> new SessionHolds(
                holding.sampled(),
                holding.seen(),
                holding.unseen().stream().filter(kept::contains).toList()));
        holdings.values().removeIf(holding -> holding.all().isEmpty());
    }
}
