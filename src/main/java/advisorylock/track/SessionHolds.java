package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What one session has in one mode and form.
 *
 * @param sampled its keys as last sampled, for telling at a glance that nothing has changed
 * @param seen the holds that the latest sample showed
 * @param unseen holds that a truncated sample left out, which have not ended
 */
record SessionHolds(List<Acquisition> sampled, List<HoldGroup> seen, List<HoldGroup> unseen) {

    record Id(long slot, Mode mode, Key.Form form) {}

    List<HoldGroup> all() {
        return unseen.isEmpty()
                ? seen
                : Stream.concat(seen.stream(), unseen.stream()).toList();
    }

    SessionHolds map(Function<HoldGroup, Stream<HoldGroup>> change) {
        return new SessionHolds(
                sampled,
                seen.stream().flatMap(change).toList(),
                unseen.stream().flatMap(change).toList());
    }
}
