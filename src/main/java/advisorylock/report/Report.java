package advisorylock.report;

import advisorylock.rule.Policy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Every cluster at one moment. Each sample, failure or reload adds to {@code changes}. */
public record Report(List<ClusterReport> clusters, long atNanos, boolean showsKeys, long changes) {
    /** The holds that were asked for, worst first, with the number left out and the clusters that were looked at. */
    public record Listing(List<Row> rows, long omitted, List<ClusterReport> clusters) {
        public List<MemberReport> members() {
            return membersOf(clusters);
        }
    }

    /** A hold, where it is, and whether another server has granted its key too. */
    public record Row(MemberReport member, Hold hold, boolean duplicated) {}

    public List<MemberReport> members() {
        return membersOf(clusters);
    }

    private static List<MemberReport> membersOf(List<ClusterReport> clusters) {
        return clusters.stream().flatMap(cluster -> cluster.members().stream()).toList();
    }

    public List<Verdict> verdicts(ClusterReport cluster, MemberReport member) {
        return Verdict.of(member, cluster.duplicated(), atNanos, showsKeys);
    }

    /** An empty cluster or lock name selects all. */
    public Listing list(String clusterName, String lock, int limit) {
        Predicate<Policy> filter = policy -> lock.isEmpty() || policy.name().equals(lock);
        List<ClusterReport> selected = clusters.stream()
                .filter(cluster -> clusterName.isEmpty() || clusterName.equals(cluster.name()))
                .toList();
        List<Row> rows = new ArrayList<>();
        long total = 0;
        for (ClusterReport cluster : selected) {
            for (MemberReport member : cluster.members()) {
                MemberLocks locks = member.latest();
                if (locks != null) {
                    boolean ignored = member.rules()
                            .policy(lock)
                            .filter(Policy::isIgnored)
                            .isPresent();
                    total += lock.isEmpty()
                            ? locks.count()
                            : ignored ? 0 : locks.totals(lock).holders();
                    locks.duplicates(cluster.duplicated())
                            .filter(hold -> filter.test(hold.group().policy()))
                            .limit(limit)
                            .forEach(hold -> rows.add(new Row(member, hold, true)));
                    locks.expand(locks.ranked(group -> filter.test(group.policy())), limit).stream()
                            .filter(hold -> !hold.group().status().duplicated()
                                    || !cluster.duplicated()
                                            .getOrDefault(hold.lock(), Set.of())
                                            .contains(hold.key()))
                            .forEach(hold -> rows.add(new Row(member, hold, false)));
                }
                if (rows.size() > 2L * limit) {
                    keepWorst(rows, limit);
                }
            }
        }
        keepWorst(rows, limit);
        return new Listing(rows, total - rows.size(), selected);
    }

    private static void keepWorst(List<Row> rows, int limit) {
        rows.sort(Comparator.comparing((Row row) -> !row.duplicated).thenComparing(Row::hold, Hold.WORST_FIRST));
        rows.subList(Math.min(limit, rows.size()), rows.size()).clear();
    }
}
