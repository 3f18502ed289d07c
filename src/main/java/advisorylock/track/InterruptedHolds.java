package advisorylock.track;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The holds that a member has lost in restarts and failovers.
 *
 * @param counts by lock name, since this process started
 * @param recent a few of each name, for as long as their alert lasts
 */
public record InterruptedHolds(Map<String, Long> counts, List<Lost> recent) {
    static final InterruptedHolds NONE = new InterruptedHolds(Map.of(), List.of());

    private static final long RECENT_NANOS = TimeUnit.MINUTES.toNanos(15);
    private static final int KEPT_FOR_EACH_NAME = 3;

    /** One hold, and when its loss was noticed. */
    public record Lost(HoldGroup hold, long noticedAt) {}

    InterruptedHolds plus(List<HoldGroup> groups, long nowNanos) {
        Map<String, Long> totals = new HashMap<>(counts);
        groups.forEach(group ->
                totals.merge(group.policy().name(), (long) group.acquisitions().size(), Long::sum));
        Map<String, Integer> kept = new HashMap<>();
        List<Lost> newestFirst = Stream.concat(
                        groups.stream()
                                .sorted(Comparator.comparingLong(HoldGroup::since))
                                .map(group -> new Lost(group.summary(), nowNanos)),
                        recentAt(nowNanos).stream())
                .filter(lost -> kept.merge(lost.hold.policy().name(), 1, Integer::sum) <= KEPT_FOR_EACH_NAME)
                .toList();
        return new InterruptedHolds(Map.copyOf(totals), newestFirst);
    }

    public List<Lost> recentAt(long nowNanos) {
        return recent.isEmpty()
                ? recent
                : recent.stream()
                        .filter(lost -> nowNanos - lost.noticedAt <= RECENT_NANOS)
                        .toList();
    }
}
