package advisorylock.report;

import advisorylock.config.Settings;
import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import advisorylock.rule.Policy;
import advisorylock.rule.Rules;
import advisorylock.track.MemberState;
import advisorylock.track.TrackedLocks;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is to be shown of one member.
 *
 * @param latest the locks of its latest attempt; null if that failed, or if it has grown too old
 * @param namesSeen the lock names that it has had holds or waiters under
 */
public record MemberReport(
        String cluster,
        String name,
        Rules rules,
        MemberState state,
        @Nullable MemberLocks latest,
        KeySeriesSelector selector,
        Set<String> namesSeen,
        List<Problem> problems) {
    private static final Problem TOO_OLD = new Problem(
            Problem.Reason.TIMEOUT,
            "the latest sample is too old",
            "Check that the exporter has enough CPU and memory.");

    /** The key series keep their slots through failures. */
    static MemberReport of(
            Settings.Cluster cluster,
            String name,
            MemberState state,
            @Nullable MemberReport previous,
            Settings settings) {
        KeySeriesSelector selector = previous == null ? KeySeriesSelector.EMPTY : previous.selector;
        Set<String> seen = previous == null ? Set.of() : previous.namesSeen;
        TrackedLocks tracked = state.locks();
        MemberLocks locks = state.health().usable() && tracked != null ? new MemberLocks(tracked) : null;
        if (locks != null) {
            selector = selector.next(
                    locks, settings.maxKeys(), settings.sampling().interval().toNanos());
            seen = union(seen, locks.names());
        }
        seen = union(seen, state.interruptions().counts().keySet());
        List<Problem> problems = state.health().problems();
        return new MemberReport(cluster.name(), name, cluster.rules(), state, locks, selector, seen, problems);
    }

    private static Set<String> union(Set<String> known, Set<String> more) {
        return known.containsAll(more)
                ? known
                : Stream.concat(known.stream(), more.stream()).collect(Collectors.toSet());
    }

    /** This report, or one without its locks if its sample ended before that moment. */
    MemberReport unlessOlderThan(long momentNanos) {
        return latest == null || latest.tracked().finishedAtNanos() >= momentNanos
                ? this
                : new MemberReport(cluster, name, rules, state, null, selector, namesSeen, List.of(TOO_OLD));
    }

    /** Present only while the member is up. */
    public Optional<MemberLocks> locks() {
        return Optional.ofNullable(latest);
    }

    public boolean isUp() {
        return latest != null;
    }

    /** Present only while the member is up. */
    public Optional<Server> server() {
        return locks().map(locks -> locks.tracked().server());
    }

    /** The holds that have series of their own. */
    public List<KeySeriesSelector.Entry> keySeries() {
        return latest == null ? List.of() : selector.entries();
    }

    /** Holds that have none. */
    public long keysOmitted() {
        return latest == null ? 0 : latest.count() - selector.entries().size();
    }

    /** The locks that have series: {@code unnamed}, the user's own, and those of the catalogue that were seen. */
    public Collection<Policy> policies() {
        Map<String, Policy> byName = new LinkedHashMap<>();
        rules.configured().forEach(policy -> byName.put(policy.name(), policy));
        namesSeen.forEach(seen -> rules.policy(seen).ifPresent(policy -> byName.put(seen, policy)));
        return byName.values();
    }
}
