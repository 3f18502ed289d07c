package advisorylock.report;

import advisorylock.lock.DatabaseKey;
import advisorylock.rule.Policy;
import advisorylock.track.DuplicateFinder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;

/** Every cluster at one moment. */
public record Report(List<Cluster> clusters) {

    /** A cluster's members, and the keys that two of them have granted at once, by lock name. */
    public record Cluster(String name, List<MemberReport> members, Map<String, Set<DatabaseKey>> duplicated) {

        public Collection<Policy> locks() {
            Map<String, Policy> locks = new LinkedHashMap<>();
            members.forEach(member -> member.locks().forEach(policy -> locks.putIfAbsent(policy.name(), policy)));
            return locks.values();
        }

        /** Unknown unless a member can be seen. */
        public OptionalInt duplicatedKeys(String lock) {
            return members.stream().anyMatch(MemberReport::isUp)
                    ? OptionalInt.of(duplicated.getOrDefault(lock, Set.of()).size())
                    : OptionalInt.empty();
        }
    }

    /** The holds that were asked for, worst first, with the number left out and the members that were looked at. */
    public record Listing(List<Row> rows, long omitted, List<MemberReport> members) {}

    /** A hold, where it is, and whether another server has granted its key too. */
    public record Row(MemberReport member, Hold hold, boolean duplicated) {}

    public static Report of(List<MemberReport> members, long now) {
        Map<String, List<MemberReport>> byCluster = new LinkedHashMap<>();
        members.forEach(member -> byCluster
                .computeIfAbsent(member.cluster(), name -> new ArrayList<>())
                .add(member.at(now)));
        List<Cluster> clusters = new ArrayList<>();
        byCluster.forEach((name, own) -> clusters.add(new Cluster(
                name,
                own,
                own.size() < 2
                        ? Map.of()
                        : DuplicateFinder.among(own.stream()
                                .flatMap(member -> member.findings().stream())
                                .map(MemberLocks::observation)
                                .toList()))));
        return new Report(clusters);
    }

    public List<MemberReport> members() {
        return clusters.stream().flatMap(cluster -> cluster.members.stream()).toList();
    }

    /** The moment at which the first of its samples grows too old. */
    public long validUntil() {
        return members().stream().mapToLong(MemberReport::usableUntil).min().orElse(Long.MAX_VALUE);
    }

    /** An empty cluster or lock name selects all. */
    public Listing list(String clusterName, String lock, int limit) {
        Predicate<Policy> filter = policy -> lock.isEmpty() || policy.name().equals(lock);
        Comparator<Row> worstFirst =
                Comparator.comparing((Row row) -> !row.duplicated).thenComparing(Row::hold, Hold.WORST_FIRST);
        List<MemberReport> members = new ArrayList<>();
        List<Row> rows = new ArrayList<>();
        long total = 0;
        for (Cluster cluster : clusters) {
            if (!clusterName.isEmpty() && !clusterName.equals(cluster.name)) {
                continue;
            }
            for (MemberReport member : cluster.members) {
                members.add(member);
                MemberLocks findings = member.findings().orElse(null);
                if (findings != null) {
                    total += findings.count(filter);
                    cluster.duplicated.forEach((name, keys) -> findings.holdsOf(name, keys)
                            .filter(hold -> filter.test(hold.group().policy()))
                            .limit(limit)
                            .forEach(hold -> rows.add(new Row(member, hold, true))));
                    findings.expand(findings.ranked(filter), limit).stream()
                            .filter(hold -> !cluster.duplicated
                                    .getOrDefault(hold.lock(), Set.of())
                                    .contains(hold.resource()))
                            .forEach(hold -> rows.add(new Row(member, hold, false)));
                }
                if (rows.size() > 2L * limit) {
                    keepWorst(rows, worstFirst, limit);
                }
            }
        }
        keepWorst(rows, worstFirst, limit);
        return new Listing(rows, total - rows.size(), members);
    }

    private static void keepWorst(List<Row> rows, Comparator<Row> order, int limit) {
        rows.sort(order);
        rows.subList(Math.min(limit, rows.size()), rows.size()).clear();
    }
}
