package advisorylock.track;

import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.rule.Rules;
import advisorylock.track.Event.Cause;
import advisorylock.track.Event.EndedBy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is remembered of one member. Each step gives a new state, and passes events to its caller.
 *
 * @param locks kept through failures, since those end no hold
 */
public record MemberState(
        SamplingHealth health, @Nullable TrackedLocks locks, RoleHistory roles, InterruptedHolds interruptions) {
    static final MemberState INITIAL =
            new MemberState(SamplingHealth.UNTRIED, null, RoleHistory.NONE, InterruptedHolds.NONE);

    private static final Problem BALANCED = new Problem(
            Problem.Reason.BALANCED,
            "this address leads to different replicas in turn, so only one is seen at a time and ages start again",
            "List each replica in url, or set discovery = dns if the name has an address for each of them.");

    MemberState withLocks(@Nullable TrackedLocks changed) {
        return new MemberState(health, changed, roles, interruptions);
    }

    /** The wall-clock time of the sample's end is only for display. */
    MemberState afterSample(
            Sample sample, Instant wallClock, Rules rules, TrackingDelays delays, Consumer<Event> events) {
        long now = sample.finishedAtNanos();
        boolean switched = locks != null && isAnotherRunningReplica(locks, sample);
        MemberState before = switched ? forgetHolds(events) : upTo(sample, events);
        RoleHistory newRoles = roles.after(locks == null ? null : locks.server(), sample, switched);
        List<Problem> problems = newRoles.isBalancedAt(now)
                ? Stream.concat(sample.problems().stream(), Stream.of(BALANCED)).toList()
                : sample.problems();
        return new MemberState(
                health.afterSample(problems, now - sample.startedAtNanos(), wallClock),
                TrackedLocks.after(before.locks, sample, rules, delays, events),
                newRoles,
                before.interruptions);
    }

    MemberState afterFailure(List<Problem> problems, long durationNanos) {
        return new MemberState(health.afterFailure(problems, durationNanos), locks, roles, interruptions);
    }

    /** A balancer has sent a reconnect elsewhere. Nothing suggests that the first replica has lost its sessions. */
    private boolean isAnotherRunningReplica(TrackedLocks known, Sample sample) {
        Server server = sample.server();
        long uptime = TimeUnit.MICROSECONDS.toNanos(
                sample.serverClockMicros() - server.boot().earliestMicros());
        return (!health.hasFailed() || roles.isBalancedAt(sample.finishedAtNanos()))
                && !known.server().primary()
                && !server.primary()
                && !known.server().id().equals(server.id())
                && uptime > sample.finishedAtNanos() - known.startedAtNanos();
    }

    /** This state with only the holds that can still exist on the sample's server. */
    private MemberState upTo(Sample sample, Consumer<Event> events) {
        long now = sample.finishedAtNanos();
        if (locks == null) {
            return this;
        }
        if (!locks.server().isContinuedBy(sample.server())) {
            return interrupt(Cause.SERVER_RESTARTED_OR_REPLACED, now, events).forgetHolds(events);
        }
        MemberState current = this;
        if (locks.isRestored()) {
            SavedLocks shifted = locks.save().onClockOf(sample);
            current = shifted == null ? forgetHolds(events) : withLocks(TrackedLocks.restore(shifted));
        }
        if (current.locks != null
                && !locks.server().primary()
                && sample.server().primary()) {
            // Holds that outlasted a demotion are exclusive again, and can be lost again.
            return current.withLocks(current.locks.mapGroups(
                    group -> Stream.of(group.withStatus(group.status().withInterrupted(false)))));
        }
        return locks.server().primary() && !sample.server().primary()
                ? current.interrupt(Cause.SERVER_DEMOTED, now, events)
                : current;
    }

    /** Ends every hold, for a server that will not be asked about them again. */
    MemberState forgetHolds(Consumer<Event> events) {
        if (locks != null) {
            locks.allGroups()
                    .forEach(group -> events.accept(new Event.Ended(
                            group, group.status().interrupted() ? EndedBy.INTERRUPTED : EndedBy.UNKNOWN)));
        }
        return withLocks(null);
    }

    /** Counts each lasting hold once. A prepared transaction keeps its locks through a restart and a failover. */
    MemberState interrupt(Cause cause, long nowNanos, Consumer<Event> events) {
        Predicate<HoldGroup> counts = group -> !group.status().interrupted()
                && group.wasSeenTwice()
                && !group.policy().isIgnored()
                && !group.session().isPrepared();
        if (locks == null || locks.allGroups().noneMatch(counts)) {
            return this;
        }
        List<HoldGroup> lost = new ArrayList<>();
        TrackedLocks marked = locks.mapGroups(group -> {
            if (!counts.test(group)) {
                return Stream.of(group);
            }
            HoldGroup interrupted = group.withStatus(group.status().withInterrupted(true));
            lost.add(interrupted);
            events.accept(new Event.Interrupted(interrupted, cause));
            return Stream.of(interrupted);
        });
        return new MemberState(health, marked, roles, interruptions.plus(lost, nowNanos));
    }
}
