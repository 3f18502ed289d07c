package advisorylock.track;

import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A member's holds, as they are saved and handed to peers.
 *
 * @param startedAtNanos when the latest sample began, on the clock of the process that took it, like all moments here
 * @param serverClockMicros the server's own clock during that sample, by which another process can place those moments
 */
public record SavedLocks(
        Server server, long startedAtNanos, long finishedAtNanos, long serverClockMicros, List<HoldGroup> groups) {

    /** The same holds on the clock that timed the sample. Null if the server's clock has gone back since. */
    @Nullable
    SavedLocks onClockOf(Sample sample) {
        return sample.serverClockMicros() < serverClockMicros
                ? null
                : onClock(sample.startedAtNanos(), sample.finishedAtNanos(), sample.serverClockMicros());
    }

    /** The other clock read the server's as {@code serverMicros} at some moment between the two that are given. */
    private SavedLocks onClock(long from, long to, long serverMicros) {
        long elapsed = TimeUnit.MICROSECONDS.toNanos(serverMicros - serverClockMicros);
        long least = from - elapsed - finishedAtNanos;
        long most = to - elapsed - startedAtNanos;
        List<HoldGroup> shifted = groups.stream()
                .map(group -> group.withTimeline(group.timeline().shifted(least, most))
                        .with(
                                group.history().shifted(most),
                                group.status(),
                                group.contention().shifted(most)))
                .toList();
        return new SavedLocks(server, startedAtNanos + least, finishedAtNanos + most, serverClockMicros, shifted);
    }

    /** The later of two exporters' records, with the ages that only the earlier knows: the later exporter may have just started. */
    public SavedLocks combinedWith(SavedLocks other) {
        if (other.serverClockMicros > serverClockMicros) {
            return other.combinedWith(this);
        }
        if (!other.server.isContinuedBy(server)) {
            return this;
        }
        Map<SessionHolds.Id, List<HoldGroup>> earlier =
                other.onClock(startedAtNanos, finishedAtNanos, serverClockMicros).groups.stream()
                        .collect(Collectors.groupingBy(SessionHolds.Id::of));
        List<HoldGroup> combined = new ArrayList<>();
        for (HoldGroup group : groups) {
            combined.add(earlier.getOrDefault(SessionHolds.Id.of(group), List.of()).stream()
                    .filter(old -> old.since() < group.since()
                            && old.since() >= group.timeline().notBefore())
                    .filter(old -> old.session().isContinuedBy(group.session())
                            && old.acquisitions().equals(group.acquisitions()))
                    .findFirst()
                    .orElse(group));
        }

        return withGroups(combined);
    }

    SavedLocks withGroups(List<HoldGroup> others) {
        return new SavedLocks(server, startedAtNanos, finishedAtNanos, serverClockMicros, others);
    }
}
