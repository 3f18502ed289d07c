package advisorylock.track;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.rule.Rules;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is remembered of one member. Each step gives a new state, and passes events to its caller.
 *
 * @param observation kept through failures, since those end no hold
 * @param promotedAt when it was first seen as a primary after being seen as none, or {@link Timeline#NEVER}
 * @param interrupted holds lost so far, by lock name
 */
public record MemberState(
        Rules rules,
        SamplingHealth health,
        @Nullable TrackedLocks observation,
        long promotedAt,
        Map<String, Long> interrupted) {

    public static MemberState initial(Rules rules) {
        return new MemberState(rules, SamplingHealth.UNTRIED, null, Timeline.NEVER, Map.of());
    }

    /** The wall-clock time of the sample's end is only for display. */
    public MemberState afterSample(Sample sample, Instant wallClock, Consumer<Event> events) {
        MemberState before = this;
        TrackedLocks previous = null;
        long promoted = sample.server().primary() ? promotedAt : Timeline.NEVER;
        if (observation != null) {
            Server was = observation.server();
            if (!was.isContinuedBy(sample.server())) {
                before = interrupt(Event.Type.SERVER_RESTARTED_OR_REPLACED, events);
            } else {
                if (was.primary() && !sample.server().primary()) {
                    before = interrupt(Event.Type.SERVER_DEMOTED, events);
                }
                previous = before.observation;
            }
            if (!was.primary() && sample.server().primary()) {
                promoted = sample.finishedAtNanos();
            }
        }
        TrackedLocks next = new SampleMatcher(previous, sample, rules, events).result();
        return new MemberState(rules, health.afterSample(sample, wallClock), next, promoted, before.interrupted);
    }

    /**
     * A member that goes dark while one of the others is promoted has lost its holds. The promotion may be noticed up
     * to {@code samplingLag} before the darkness is.
     */
    public MemberState afterFailure(
            List<Problem> problems,
            long duration,
            List<MemberState> cluster,
            long samplingLag,
            Consumer<Event> events) {
        boolean failedOver = observation != null && isPromotedElsewhere(observation, cluster, samplingLag);
        MemberState after = failedOver ? interrupt(Event.Type.ANOTHER_MEMBER_PROMOTED, events) : this;
        return new MemberState(
                rules, health.afterFailure(problems, duration), after.observation, promotedAt, after.interrupted);
    }

    private static boolean isPromotedElsewhere(TrackedLocks dark, List<MemberState> cluster, long samplingLag) {
        // A standby that drops out just after a promotion has only been restarted or cut off.
        long from = dark.startedAt() - (dark.server().primary() ? samplingLag : 0);
        return cluster.stream()
                .anyMatch(other -> other.promotedAt > from
                        && other.observation != null
                        && !other.observation.server().id().equals(dark.server().id()));
    }

    /** Renames the holds and keeps their ages. */
    public MemberState withRules(Rules newRules, Consumer<Event> events) {
        HoldNamer naming = new HoldNamer(newRules, events);
        TrackedLocks renamed =
                observation == null ? null : observation.mapBatches(group -> naming.rename(group, group.isOverdue()));
        return new MemberState(newRules, health, renamed, promotedAt, interrupted);
    }

    private MemberState interrupt(Event.Type cause, Consumer<Event> events) {
        Map<String, Long> counts = new HashMap<>(interrupted);
        TrackedLocks marked = requireNonNull(observation).mapBatches(group -> {
            if (!group.isInterruptible()) {
                return Stream.of(group);
            }
            counts.merge(group.policy().name(), (long) group.acquisitions().size(), Long::sum);
            events.accept(new Event(cause, group));
            return Stream.of(group.markedInterrupted());
        });
        return new MemberState(rules, health, marked, promotedAt, Map.copyOf(counts));
    }
}
