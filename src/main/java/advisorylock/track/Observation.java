package advisorylock.track;

import advisorylock.lock.Grant;
import advisorylock.lock.Server;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A member's locks as of its latest usable sample, with all that earlier samples taught. */
public final class Observation {
    private final Server server;
    private final long startedAt;
    private final long finishedAt;
    private final Map<Holding.Id, Holding> holdings;
    private final List<Waiting> waits;
    private final Complete lastComplete;

    /** The latest sample that left nothing out: when it started, and how many holds it had. */
    record Complete(long startedAt, int holds) {
        static final Complete NONE = new Complete(Timeline.NEVER, 0);
    }

    Observation(
            Server server,
            long startedAt,
            long finishedAt,
            Map<Holding.Id, Holding> holdings,
            List<Waiting> waits,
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

    public List<Waiting> waits() {
        return waits;
    }

    /** The holds that the sample showed. */
    public List<Batch> batches() {
        List<Batch> batches = new ArrayList<>(holdings.size());
        holdings.values().forEach(holding -> batches.addAll(holding.seen()));
        return batches;
    }

    /** The batch that now has a grant which an earlier batch had. */
    public Optional<Batch> successor(Batch earlier, Grant grant) {
        Holding holding = holdings.get(new Holding.Id(
                earlier.session().slot(), earlier.mode(), grant.key().form()));
        for (Batch batch : holding == null ? List.<Batch>of() : holding.seen()) {
            if (batch.firstSeenAt() == earlier.firstSeenAt() && batch.grants().contains(grant)) {
                return Optional.of(batch);
            }
        }
        return Optional.empty();
    }

    Map<Holding.Id, Holding> holdings() {
        return holdings;
    }

    Complete lastComplete() {
        return lastComplete;
    }

    Observation mapBatches(Function<Batch, Stream<Batch>> change) {
        Map<Holding.Id, Holding> changed = new LinkedHashMap<>();
        holdings.forEach((id, holding) -> changed.put(id, holding.map(change)));
        return new Observation(server, startedAt, finishedAt, changed, waits, lastComplete);
    }
}
