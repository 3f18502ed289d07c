package advisorylock.report;

import advisorylock.lock.Session;
import advisorylock.lock.Wait;
import advisorylock.track.HoldGroup;
import advisorylock.track.TrackedWait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which sessions of one server wait behind which, by slot. */
public final class BlockingGraph {
    public static final BlockingGraph EMPTY = new BlockingGraph(List.of(), List.of());

    private final Map<Long, List<Session>> blockers = new HashMap<>();
    /** For each session, the longest wait behind it for a lock that is not advisory. */
    private final Map<Long, TrackedWait> longestBehind = new HashMap<>();

    private final Map<Long, HoldGroup> wantedHold = new HashMap<>();

    BlockingGraph(List<TrackedWait> waits, List<HoldGroup> groups) {
        for (TrackedWait wait : waits) {
            if (wait.request().target() instanceof Wait.BehindSessions behind) {
                blockers.put(wait.request().session().slot(), behind.blockers());
                behind.blockers()
                        .forEach(blocker -> longestBehind.merge(
                                blocker.slot(), wait, (a, b) -> a.ageNanos() >= b.ageNanos() ? a : b));
            }
        }
        for (HoldGroup group : groups) {
            group.contention()
                    .waiters()
                    .forEach(waiter -> wantedHold.put(waiter.session().slot(), group));
        }
    }

    /** The sessions that this one waits behind, for a lock of any type. */
    public List<Session> blockersOf(Session session) {
        return holdWantedBy(session)
                .map(hold -> List.of(hold.session()))
                .orElseGet(() -> blockers.getOrDefault(session.slot(), List.of()));
    }

    /** How long another session has waited for one of this one's tables, rows or transactions; else 0. */
    public long blockedAgeNanos(Session session) {
        return longestWaitBehind(session).map(TrackedWait::ageNanos).orElse(0L);
    }

    Optional<TrackedWait> longestWaitBehind(Session session) {
        return longestBehind.isEmpty() ? Optional.empty() : Optional.ofNullable(longestBehind.get(session.slot()));
    }

    Optional<HoldGroup> holdWantedBy(Session session) {
        return Optional.ofNullable(wantedHold.get(session.slot()));
    }
}
