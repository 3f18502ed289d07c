package advisorylock.track;

import advisorylock.lock.Claim;
import advisorylock.lock.Grant;
import advisorylock.lock.Sample;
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
final class Reconciliation {
    private final @Nullable Observation previous;
    private final Sample sample;
    private final boolean complete;
    private final Observation.Complete lastComplete;
    private final Naming naming;
    private final Consumer<Event> events;

    /** The previous observation is null if there was none, or none of the same server. */
    Reconciliation(@Nullable Observation previous, Sample sample, Rules rules, Consumer<Event> events) {
        this.previous = previous;
        this.sample = sample;
        this.complete = sample.isComplete();
        this.lastComplete = previous == null ? Observation.Complete.NONE : previous.lastComplete();
        this.naming = new Naming(rules, events);
        this.events = events;
    }

    Observation result() {
        Map<Holding.Id, Holding> before = previous == null ? new HashMap<>() : new HashMap<>(previous.holdings());
        Map<Holding.Id, Holding> after = new LinkedHashMap<>();
        int holds = 0;
        for (Claim claim : sample.claims()) {
            Holding.Id id = new Holding.Id(claim.session().slot(), claim.mode(), claim.form());
            after.put(id, follow(before.remove(id), claim));
            holds += claim.grants().size();
        }
        before.forEach((id, missing) -> {
            if (complete) {
                missing.all().forEach(this::end);
            } else {
                after.put(id, new Holding(List.of(), List.of(), missing.all()));
            }
        });
        if (!complete) {
            forgetUnseenBeyond(Math.max(holds, lastComplete.holds()), after);
        }
        return new Observation(
                sample.server(),
                sample.startedAt(),
                sample.finishedAt(),
                after,
                Waiting.follow(sample, previous),
                complete ? new Observation.Complete(sample.startedAt(), holds) : lastComplete);
    }

    private Holding follow(@Nullable Holding known, Claim claim) {
        List<Batch> candidates = new ArrayList<>();
        boolean allGoOn = known != null && known.unseen().isEmpty();
        for (Batch batch : known == null ? List.<Batch>of() : known.all()) {
            if (batch.session().isContinuedBy(claim.session()) && !batch.isEndedByTransactionOf(claim)) {
                candidates.add(batch);
            } else {
                end(batch);
                allGoOn = false;
            }
        }
        if (candidates.isEmpty()) {
            return new Holding(claim.grants(), begin(claim, claim.grants()), List.of());
        }
        if (known != null && allGoOn && known.sampled().equals(claim.grants())) {
            List<Batch> seen = new ArrayList<>(candidates.size());
            candidates.forEach(batch -> extend(batch, claim, seen));
            return new Holding(known.sampled(), seen, List.of());
        }
        return compareKeys(candidates, claim);
    }

    private Holding compareKeys(List<Batch> candidates, Claim claim) {
        Set<Grant> fresh = new LinkedHashSet<>(claim.grants());
        List<Batch> seen = new ArrayList<>();
        List<Batch> unseen = new ArrayList<>();
        for (Batch batch : candidates) {
            List<Grant> kept = new ArrayList<>();
            List<Grant> missing = new ArrayList<>();
            batch.grants().forEach(grant -> (fresh.remove(grant) ? kept : missing).add(grant));
            if (!kept.isEmpty()) {
                extend(missing.isEmpty() ? batch : batch.with(kept, batch.policy()), claim, seen);
            }
            if (!missing.isEmpty()) {
                Consumer<Batch> fate = complete ? this::end : unseen::add;
                fate.accept(batch.with(missing, batch.policy()));
            }
        }
        if (!fresh.isEmpty()) {
            seen.addAll(begin(claim, fresh.size() == claim.grants().size() ? claim.grants() : List.copyOf(fresh)));
        }
        return new Holding(claim.grants(), seen, unseen);
    }

    private List<Batch> begin(Claim claim, List<Grant> grants) {
        return naming.begin(claim, grants, sample, lastComplete.startedAt());
    }

    private void extend(Batch batch, Claim claim, List<Batch> seen) {
        long previousDuration = previous == null ? 0 : previous.finishedAt() - previous.startedAt();
        Batch extended = batch.extend(claim, sample, previousDuration);
        if (!extended.isOverdue()) {
            // If it was, then that was in a transaction which has ended.
            end(batch);
        }
        if (extended.session().identity().equals(batch.session().identity())) {
            seen.add(naming.noteOverdue(batch.isOverdue(), extended));
        } else {
            naming.rename(extended, batch.isOverdue()).forEach(seen::add);
        }
    }

    private void end(Batch batch) {
        if (batch.isOverdue()) {
            events.accept(new Event(Event.Type.ENDED, batch));
        }
    }

    /** Truncated samples end no hold, so churn behind them would fill the memory. The longest known are kept. */
    private static void forgetUnseenBeyond(int room, Map<Holding.Id, Holding> holdings) {
        List<Batch> unseen = holdings.values().stream()
                .flatMap(holding -> holding.unseen().stream())
                .sorted(Comparator.comparingLong(Batch::firstSeenAt))
                .toList();
        Set<Batch> kept = new HashSet<>();
        int left = room;
        for (Batch batch : unseen) {
            left -= batch.grants().size();
            if (left >= 0) {
                kept.add(batch);
            }
        }
        holdings.replaceAll((id, holding) -> new Holding(
                holding.sampled(),
                holding.seen(),
                holding.unseen().stream().filter(kept::contains).toList()));
        holdings.values().removeIf(holding -> holding.all().isEmpty());
    }
}
