package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Server;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A member's locks as of its latest usable sample, with all that earlier samples taught. */
public final class TrackedLocks {
    private final Server server;
    private final long startedAt;
    private final long finishedAt;
    private final Map<SessionHolds.Id, SessionHolds> holdings;
    private final List<TrackedWait> waits;
    private final Complete lastComplete;

    /** The latest sample that left nothing out: when it started, and how many holds it had. */
    record Complete(long startedAt, int holds) {
        static final Complete NONE = new Complete(Timeline.NEVER, 0);
    }

    TrackedLocks(
            Server server,
            long startedAt,
            long finishedAt,
            Map<SessionHolds.Id, SessionHolds> holdings,
            List<TrackedWait> waits,
            Complete lastComplete) {
        this.server = server;
        this.startedAt = startedAt;
        this.finishedAt = finishedAt;
        this.holdings = holdings;
        this.waits = waits;
        this.lastComplete = lastComplete;
    }

    public Server server() {
        return server;
    }

    public long startedAt() {
        return startedAt;
    }

    public long finishedAt() {
        return finishedAt;
    }

    public List<TrackedWait> waits() {
        return waits;
    }

    /** The holds that the sample showed. */
    public List<HoldGroup> groups() {
        List<HoldGroup> groups = new ArrayList<>(holdings.size());
        holdings.values().forEach(holding -> groups.addAll(holding.seen()));
        return groups;
    }

    /** The batch that now has a grant which an earlier batch had. */
    public Optional<HoldGroup> successor(HoldGroup earlier, Acquisition acquisition) {
        SessionHolds holding = holdings.get(new SessionHolds.Id(
                earlier.session().slot(), earlier.mode(), acquisition.key().form()));
        for (HoldGroup group : holding == null ? List.<HoldGroup>of() : holding.seen()) {
            if (group.firstSeenAt() == earlier.firstSeenAt()
                    && group.acquisitions().contains(acquisition)) {
                return Optional.of(group);
            }
        }
        return Optional.empty();
    }

    Map<SessionHolds.Id, SessionHolds> holdings() {
        return holdings;
    }

    Complete lastComplete() {
        return lastComplete;
    }

    TrackedLocks mapBatches(Function<HoldGroup, Stream<HoldGroup>> change) {
        Map<SessionHolds.Id, SessionHolds> changed = new LinkedHashMap<>();
        holdings.forEach((id, holding) -> changed.put(id, holding.map(change)));
        return new TrackedLocks(server, startedAt, finishedAt, changed, waits, lastComplete);
    }
}
