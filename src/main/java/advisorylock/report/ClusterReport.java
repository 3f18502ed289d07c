package advisorylock.report;

import advisorylock.config.Settings;
import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Problem;
import advisorylock.rule.Policy;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is to be shown of one cluster.
 *
 * @param departed members that have left, but whose interrupted holds are still being reported
 * @param duplicated the keys that two members have granted at once, by lock name
 */
public record ClusterReport(
        Settings.Cluster settings,
        List<MemberReport> members,
        List<MemberReport> departed,
        Map<String, Set<DatabaseKey>> duplicated,
        @Nullable Problem discoveryProblem) {
    private static final Problem NO_PRIMARY = new Problem(
            Problem.Reason.NO_PRIMARY,
            "no member is writable, so the locks on the primary are not watched",
            "Add the primary to the cluster's url. If you mean to watch only replicas, set replicas-only = true.");

    public String name() {
        return settings.name();
    }

    /** Those of the cluster as a whole. */
    public List<Problem> problems() {
        boolean noPrimary = !settings.replicasOnly()
                && !members.isEmpty()
                && members.stream()
                        .allMatch(member -> member.server()
                                .filter(server -> !server.primary())
                                .isPresent());
        return Stream.concat(Stream.ofNullable(discoveryProblem), Stream.ofNullable(noPrimary ? NO_PRIMARY : null))
                .toList();
    }

    public Collection<Policy> policies() {
        Map<String, Policy> byName = new LinkedHashMap<>();
        Stream.concat(members.stream(), departed.stream())
                .forEach(member -> member.policies().forEach(policy -> byName.putIfAbsent(policy.name(), policy)));
        return byName.values();
    }

    /** A rule's team overrides its cluster's. */
    public String teamOf(Policy policy) {
        return policy.team().isEmpty() ? settings.team() : policy.team();
    }

    /** Unknown unless a member can be seen. */
    public OptionalInt duplicatedKeys(String lock) {
        return members.stream().anyMatch(MemberReport::isUp)
                ? OptionalInt.of(duplicated.getOrDefault(lock, Set.of()).size())
                : OptionalInt.empty();
    }

    ClusterReport withoutSamplesBefore(long momentNanos) {
        List<MemberReport> current = members.stream()
                .map(member -> member.unlessOlderThan(momentNanos))
                .toList();
        boolean comparable = current.stream().filter(MemberReport::isUp).count() > 1;
        return new ClusterReport(settings, current, departed, comparable ? duplicated : Map.of(), discoveryProblem);
    }
}
