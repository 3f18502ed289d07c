package advisorylock.metrics;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Engine;
import advisorylock.lock.Problem;
import advisorylock.lock.Text;
import advisorylock.report.ClusterReport;
import advisorylock.report.Hold;
import advisorylock.report.KeySeriesSelector;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.report.Seconds;
import advisorylock.report.Totals;
import advisorylock.report.Verdict;
import advisorylock.rule.Policy;
import advisorylock.track.Ages;
import advisorylock.track.Contender;
import advisorylock.track.HoldGroup;
import advisorylock.track.SamplingHealth;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** All of the exporter's own metrics, from the report that is current at each scrape. */
public record MetricsCollector(Supplier<Report> reports, Supplier<ExporterStatus> statuses) implements MultiCollector {
    @Override
    public MetricSnapshots collect() {
        ScrapeBuilder all = new ScrapeBuilder();
        Report report = reports.get();
        for (ClusterReport cluster : report.clusters()) {
            addCluster(all.with(cluster.name()), cluster);
            for (MemberReport member : cluster.members()) {
                ScrapeBuilder series = all.with(cluster.name(), member.name());
                addMember(series, member);
                member.policies().forEach(policy -> addLock(series.with(policy.name()), member, policy.name()));
                addKeys(series, member);
                report.verdicts(cluster, member).forEach(verdict -> addVerdict(series, verdict));
            }
            // A member that a failover has removed shows only the holds that it lost.
            for (MemberReport member : cluster.departed()) {
                ScrapeBuilder series = all.with(cluster.name(), member.name());
                Map<String, Long> lost = member.state().interruptions().counts();
                lost.forEach((lock, count) -> series.with(lock).add(Metric.INTERRUPTED_HOLDS_TOTAL, count));
                report.verdicts(cluster, member).forEach(verdict -> addVerdict(series, verdict));
            }
        }
        ExporterStatus status = statuses.get();
        all.with(status.version()).add(Metric.EXPORTER_BUILD_INFO, 1);
        all.add(Metric.EXPORTER_CONFIG_LAST_RELOAD_SUCCESSFUL, status.lastReloadSuccessful());
        all.add(Metric.EXPORTER_CONFIG_LAST_RELOAD_SUCCESS_TIMESTAMP_SECONDS, Seconds.since1970(status.loadedAt()));
        all.add(Metric.EXPORTER_STORAGE_LAST_SAVE_SUCCESSFUL, status.lastSaveSuccessful());
        return all.snapshots();
    }

    private static void addCluster(ScrapeBuilder series, ClusterReport cluster) {
        series.with(cluster.settings().team()).add(Metric.CLUSTER_INFO, 1);
        for (Problem problem : cluster.problems()) {
            series.with(Text.lower(problem.reason())).add(Metric.CLUSTER_PROBLEM, 1);
        }
        for (Policy policy : cluster.policies()) {
            ScrapeBuilder lock = series.with(policy.name());
            lock.with(Text.lower(policy.kind()), Text.lower(policy.severity()), cluster.teamOf(policy))
                    .add(Metric.INFO, 1);
            if (policy.hasLimits()) {
                lock.addAge(Metric.HOLD_LIMIT_SECONDS, policy.maxHold().toNanos());
            }
            if (policy.minHolders() > 0) {
                lock.add(Metric.MIN_HOLDERS, policy.minHolders());
            }
            cluster.duplicatedKeys(policy.name()).ifPresent(keys -> lock.add(Metric.DUPLICATED_KEYS, keys));
        }
    }

    private static void addMember(ScrapeBuilder series, MemberReport member) {
        SamplingHealth health = member.state().health();
        series.add(Metric.MEMBER_UP, member.isUp());
        series.add(Metric.SAMPLES_TOTAL, health.attempts());
        series.add(Metric.SAMPLE_FAILURES_TOTAL, health.failures());
        if (health.attempts() > 0) {
            series.add(Metric.SAMPLE_DURATION_SECONDS, TimeUnit.NANOSECONDS.toMicros(health.durationNanos()) / 1e6);
        }
        if (health.lastSuccess() != null) {
            series.add(Metric.SAMPLE_LAST_SUCCESS_TIMESTAMP_SECONDS, Seconds.since1970(health.lastSuccess()));
        }
        Set<Problem.Reason> reasons = EnumSet.noneOf(Problem.Reason.class);
        member.problems().forEach(problem -> reasons.add(problem.reason()));
        reasons.forEach(reason -> series.with(Text.lower(reason)).add(Metric.MEMBER_PROBLEM, 1));
        member.server().ifPresent(server -> {
            series.add(Metric.MEMBER_PRIMARY, server.primary());
            series.with(Text.lower(server.engine()), server.version()).add(Metric.MEMBER_INFO, 1);
            series.add(Metric.KEYS_OMITTED, member.keysOmitted());
            if (server.lockTableCapacity() > 0) {
                series.add(Metric.MEMBER_LOCK_TABLE_CAPACITY, server.lockTableCapacity());
            }
            if (server.maxConnections() > 0) {
                series.add(Metric.MEMBER_MAX_CONNECTIONS, server.maxConnections());
            }
        });
    }

    private static void addLock(ScrapeBuilder series, MemberReport member, String lock) {
        // A counter goes on while its member is down, which is when a failover counts.
        long lost = member.state().interruptions().counts().getOrDefault(lock, 0L);
        series.add(Metric.INTERRUPTED_HOLDS_TOTAL, lost);
        member.locks().ifPresent(locks -> {
            Totals totals = locks.totals(lock);
            Ages ages = totals.ages();
            series.add(Metric.HOLDERS, totals.holders());
            series.add(Metric.WAITERS, totals.waiters());
            series.add(Metric.POLLERS, totals.pollers());
            series.addAge(Metric.HELD_AGE_SECONDS, ages.observed());
            series.addAge(Metric.HELD_AGE_LOWER_BOUND_SECONDS, ages.lower());
            series.add(Metric.HELD_AGE_UPPER_BOUND_SECONDS, Seconds.atMost(ages.upper()));
            series.addAge(Metric.WAIT_AGE_SECONDS, totals.waitAgeNanos());
            series.add(Metric.OVERDUE_HOLDS, totals.overdueHolds());
            series.add(Metric.OVERDUE_WAITERS, totals.overdueContenders());
            if (locks.tracked().server().engine() == Engine.POSTGRESQL) {
                series.addAge(Metric.BLOCKED_AGE_SECONDS, totals.blockedAgeNanos());
            }
        });
    }

    private static void addKeys(ScrapeBuilder series, MemberReport member) {
        Set<KeySeriesSelector.KeyLabels> added = new HashSet<>();
        for (KeySeriesSelector.Entry entry : member.keySeries()) {
            KeySeriesSelector.HoldLabels hold = entry.labels();
            ScrapeBuilder key = series.with(
                    hold.key().lock(), hold.key().database(), hold.key().key());
            key.with(hold.mode(), hold.session(), hold.holder())
                    .addAge(Metric.KEY_HELD_AGE_SECONDS, entry.hold().ages().observed());
            if (added.add(hold.key())) {
                key.add(Metric.KEY_WAITERS, entry.keyWaiters());
            }
        }
    }

    /** The series from which the alert rules fire and write their notifications. */
    private static void addVerdict(ScrapeBuilder member, Verdict verdict) {
        ScrapeBuilder series = member.with(verdict.lock(), Text.lower(verdict.kind()));
        (verdict.key() == null ? series.with("", "") : withKey(series, verdict.key())).add(Metric.VERDICT, 1);
        // A session that was interrupted twice, or a name that MariaDB cuts, can give two holds the same labels.
        Set<List<String>> added = new HashSet<>();
        for (Hold hold : verdict.holds()) {
            HoldGroup group = hold.group();
            ScrapeBuilder held = withKey(series, hold.key())
                    .with(group.mode(), group.session().label(), group.session().identity())
                    .with(group.isOnSharedConnection() ? "true" : "");
            if (added.add(held.labelValues())) {
                held.addAge(Metric.VERDICT_HELD_SECONDS, group.ages().observed());
            }
        }
        if (verdict.contender() != null) {
            Contender stuck = verdict.contender().contender();
            withKey(series, verdict.contender().key())
                    .with(stuck.role(), stuck.session().label(), stuck.session().identity())
                    .addAge(Metric.VERDICT_STUCK_SECONDS, stuck.ageNanos());
        }
    }

    private static ScrapeBuilder withKey(ScrapeBuilder series, DatabaseKey key) {
        return series.with(key.database(), key.key().text());
    }
}
