package advisorylock.track;

import java.time.Instant;

/**
 * A hold in the history.
 *
 * @param hold as it was last seen, with only the first of the keys that ended together
 * @param count how many those were
 * @param endedAt when it was last seen
 */
public record EndedHold(
        String cluster, String member, HoldGroup hold, int count, Event.EndedBy endedBy, Instant endedAt) {
    public static EndedHold of(String cluster, String member, HoldGroup holds, Event.EndedBy endedBy, Instant endedAt) {
        return new EndedHold(
                cluster, member, holds.summary(), holds.acquisitions().size(), endedBy, endedAt);
    }

    public Instant beganAt() {
        return endedAt.minusNanos(hold.ages().observed());
    }

    /** Whether both are records of one hold, as two exporters or two events may make them. */
    boolean isSameHoldAs(EndedHold other) {
        return hold.session().slot() == other.hold.session().slot()
                && hold.session().birth() == other.hold.session().birth()
                && hold.newest().equals(other.hold.newest())
                && member.equals(other.member)
                && cluster.equals(other.cluster)
                && !beganAt().isAfter(other.endedAt)
                && !other.beganAt().isAfter(endedAt);
    }
}
