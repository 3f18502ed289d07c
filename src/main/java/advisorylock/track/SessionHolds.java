package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What one session holds in one mode and form.
 *
 * @param sampled its keys as last sampled, for telling at a glance that nothing has changed
 * @param seen the holds that the latest sample showed
 * @param unseen holds that a truncated sample left out, which may not have ended
 * @param omitted how many keys the latest sample counted but left out
 * @param completeAt when the latest sample began that showed all of this session's keys
 */
record SessionHolds(
        List<Acquisition> sampled, List<HoldGroup> seen, List<HoldGroup> unseen, int omitted, long completeAt) {
    record Id(long slot, Mode mode, Key.Form form) {
        static Id of(HoldGroup group) {
            return new Id(
                    group.session().slot(), group.mode(), group.newest().key().form());
        }
    }

    List<HoldGroup> all() {
        return unseen.isEmpty()
                ? seen
                : Stream.concat(seen.stream(), unseen.stream()).toList();
    }

    SessionHolds withSeen(List<HoldGroup> groups) {
        return new SessionHolds(sampled, groups, unseen, omitted, completeAt);
    }

    SessionHolds map(Function<HoldGroup, Stream<HoldGroup>> change) {
        return new SessionHolds(
                sampled,
                seen.stream().flatMap(change).toList(),
                unseen.stream().flatMap(change).toList(),
                omitted,
                completeAt);
    }
}
