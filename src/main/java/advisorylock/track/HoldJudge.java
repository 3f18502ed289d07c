package advisorylock.track;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Mode;
import advisorylock.lock.Refusal;
import advisorylock.lock.Wait;
import advisorylock.rule.Policy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides, for one sample, which holds are overdue and which are blocking. Judging twice changes nothing. */
record HoldJudge(long now, TrackingDelays delays, Consumer<Event> events) {
    /** With contenders in this many samples, a limit applies to the whole hold and not to each transaction. */
    private static final int SAMPLES_WANTED = 3;
    /** Overdue contenders that are further apart than this are separate incidents. */
    private static final long LONGEST_RUN_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(30);
    /** A deploy that gives up behind an overdue hold is retried, sometimes much later. */
    private static final long RETRY_PAUSE_NANOS = TimeUnit.HOURS.toNanos(1);

    private static final long SHORT_RETRY_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(2);
    private static final Comparator<Contender> LONGEST_FIRST =
            Comparator.comparingLong(Contender::ageNanos).reversed();

    /** The contenders for one key, or behind one hold. */
    static final class Queue {
        final List<TrackedWait> waits = new ArrayList<>();
        final List<Pollers.Poller> pollers = new ArrayList<>();
    }

    static boolean isOverdue(HoldGroup group) {
        return isOverdue(group, group.history(), group.contention().samplesWanted());
    }

    private static boolean isOverdue(HoldGroup group, HolderHistory history, int samplesWanted) {
        Policy policy = group.policy();
        Timeline timeline = group.timeline();
        long limit = policy.maxHold().toNanos();
        // A key that was only ever seen inside transactions may be retaken by each of them.
        boolean perTransaction = !history.sessionScoped()
                && (policy.scope() == Policy.Scope.TRANSACTION
                        || (policy.scope() == Policy.Scope.UNSTATED && samplesWanted < SAMPLES_WANTED));
        long start = perTransaction ? Math.max(timeline.since(), history.transactionSince()) : timeline.since();
        boolean believed = group.isOverdue() || group.status().samplesToConfirm() == 0;
        return policy.hasLimits()
                && (timeline.provenSince() < timeline.lastSeenAt() - limit
                        || (believed && timeline.lastSeenAt() - start > limit));
    }

    /** A holder that also {@code sharesKeys} may pass the queue, so its waiters prove nothing about the scope. */
    HoldGroup judge(HoldGroup group, @Nullable Queue queue, boolean sharesKeys) {
        Contention before = group.contention();
        HolderHistory history = group.history();
        int samplesWanted = before.samplesWanted() + (queue != null && before.lastWantedAt() != now ? 1 : 0);
        // The queue is fair: had a transaction's end released the key, a waiter would have got it.
        if (queue != null
                && history.justChangedTransaction()
                && !sharesKeys
                && queue.waits.stream()
                        .anyMatch(wait -> wait.stayedQueued() && wait.request().exact())) {
            history = history.withSessionScope();
        }
        boolean overdue = isOverdue(group, history, samplesWanted);
        if (overdue && samplesWanted >= SAMPLES_WANTED && history.justChangedTransaction()) {
            // It counts as one hold from here on, so its diagnosis should not change with each transaction.
            history = history.withSessionScope();
        }
        if (samplesWanted == 0 && overdue == group.isOverdue()) {
            return group;
        }
        Contention contention = samplesWanted == 0
                ? before
                : contention(group, queue == null ? new Queue() : queue, overdue, samplesWanted);
        HoldGroup judged = group.with(history, group.status().withOverdue(overdue), contention);
        if (overdue && !group.isOverdue()) {
            events.accept(new Event.Overdue(judged));
        }
        if (group.isOverdue()
                && !overdue
                && group.policy().hasLimits()
                && group.ages().observed() > group.policy().maxHold().toNanos()) {
            // It was overdue within one transaction, and that has ended.
            events.accept(new Event.Ended(group, Event.EndedBy.RELEASED));
        }
        if (contention.blocking() && !before.blocking()) {
            events.accept(new Event.Blocking(judged));
        }
        return judged;
    }

    StrayWaiter stray(TrackedWait wait, DatabaseKey key, Policy policy) {
        long excess = excessNanos(wait, policy);
        return new StrayWaiter(policy, key, waiter(wait, excess > 0), excess >= delays.beforeBlockingNanos());
    }

    private Contention contention(HoldGroup group, Queue queue, boolean holdOverdue, int samplesWanted) {
        Contention before = group.contention();
        Policy policy = group.policy();
        boolean runGoesOn = before.lastOverdueAt() > now - LONGEST_RUN_PAUSE_NANOS;
        long first = runGoesOn ? before.firstOverdueAt() : Long.MAX_VALUE;
        long last = before.lastOverdueAt();
        List<Contender> waiters = new ArrayList<>();
        for (TrackedWait wait : queue.waits) {
            long excess = excessNanos(wait, policy);
            waiters.add(waiter(wait, holdOverdue || excess > 0));
            if (holdOverdue || excess > 0) {
                first = Math.min(first, now - excess);
                last = now;
            }
        }
        List<Contender> pollers = new ArrayList<>();
        for (Pollers.Poller poller : queue.pollers) {
            Refusal refusal = poller.refusal();
            Contender.Role role = refusal.key() == null ? Contender.Role.INFERRED_POLLER : Contender.Role.POLLER;
            long ageNanos = now - Math.max(poller.since(), group.since());
            pollers.add(new Contender(role, refusal.session(), refusal.mode(), ageNanos, holdOverdue));
            if (holdOverdue) {
                // By the moment of the try, so that one try which shows in several samples is one.
                first = Math.min(first, now - refusal.ageNanos());
                last = Math.max(last, now - refusal.ageNanos());
            }
        }
        waiters.sort(LONGEST_FIRST);
        pollers.sort(LONGEST_FIRST);
        List<Contender> all = Stream.concat(waiters.stream(), pollers.stream()).toList();
        long wantedAt = all.isEmpty() ? before.lastWantedAt() : now;
        boolean begins = all.stream().anyMatch(Contender::overdue) && last - first >= delays.beforeBlockingNanos();
        boolean mayReturn = holdOverdue
                ? now - wantedAt <= RETRY_PAUSE_NANOS
                : now - wantedAt <= SHORT_RETRY_PAUSE_NANOS
                        && last >= now - policy.maxWait().toNanos() - SHORT_RETRY_PAUSE_NANOS;
        long longestNanos = all.stream().mapToLong(Contender::ageNanos).max().orElse(0);
        return new Contention(
                waiters,
                pollers,
                before.peaks().max(waiters.size(), pollers.size(), longestNanos),
                samplesWanted,
                wantedAt,
                first == Long.MAX_VALUE ? before.firstOverdueAt() : first,
                last,
                policy.hasLimits() && (begins || (before.blocking() && mayReturn)),
                name(before.named(), all));
    }

    private Contention.@Nullable Named name(Contention.@Nullable Named named, List<Contender> present) {
        for (Contender contender : present) {
            if (named != null
                    && contender.session().slot() == named.contender().session().slot()) {
                return new Contention.Named(contender, named.chosenAt());
            }
        }
        boolean keep = present.isEmpty() || (named != null && now - named.chosenAt() < delays.beforeBlockingNanos());
        return keep ? named : new Contention.Named(present.get(0), now);
    }

    /** How far a wait is past its limit, or 0. */
    private static long excessNanos(TrackedWait wait, Policy policy) {
        return policy.hasLimits()
                ? Math.max(0, wait.certainAgeNanos() - policy.maxWait().toNanos())
                : 0;
    }

    private static Contender waiter(TrackedWait wait, boolean overdue) {
        Mode mode = ((Wait.ForKey) wait.request().target()).mode();
        return new Contender(Contender.Role.WAITER, wait.request().session(), mode, wait.ageNanos(), overdue);
    }
}
