package advisorylock.metrics;

import static advisorylock.metrics.SeriesBuffer.labels;

import advisorylock.lock.Engine;
import advisorylock.lock.Identity;
import advisorylock.lock.Problem;
import advisorylock.lock.Text;
import advisorylock.report.ClusterReport;
import advisorylock.report.KeySeriesSelector;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.report.Seconds;
import advisorylock.report.Totals;
import advisorylock.rule.Policy;
import advisorylock.track.SamplingHealth;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** All of the exporter's own metrics, from the report that is current at each scrape. */
public final class MetricsCollector implements MultiCollector {
    private final Supplier<Report> reports;
    private final Supplier<ExporterStatus> statuses;

    public MetricsCollector(Supplier<Report> reports, Supplier<ExporterStatus> statuses) {
        this.reports = reports;
        this.statuses = statuses;
    }

    @Override
    public MetricSnapshots collect() {
        SeriesBuffer series = new SeriesBuffer();
        Report report = reports.get();
        for (ClusterReport cluster : report.clusters()) {
            addCluster(series, cluster);
            for (MemberReport member : cluster.members()) {
                addMember(series, member);
                member.policies().forEach(policy -> addLock(series, member, policy.name()));
                addKeys(series, member);
                report.verdicts(cluster, member).forEach(verdict -> VerdictSeries.add(series, member, verdict));
            }
            for (MemberReport member : cluster.departed()) {
                addDeparted(series, member);
                report.verdicts(cluster, member).forEach(verdict -> VerdictSeries.add(series, member, verdict));
            }
        }
        ExporterStatus status = statuses.get();
        series.add(Metric.EXPORTER_BUILD_INFO, 1, status.version());
        series.add(Metric.EXPORTER_CONFIG_LAST_RELOAD_SUCCESSFUL, status.lastReloadSuccessful() ? 1 : 0);
        series.add(Metric.EXPORTER_CONFIG_LAST_RELOAD_SUCCESS_TIMESTAMP_SECONDS, seconds(status.loadedAt()));
        series.add(Metric.EXPORTER_STORAGE_LAST_SAVE_SUCCESSFUL, status.lastSaveSuccessful() ? 1 : 0);
        return series.snapshots();
    }

    private static void addCluster(SeriesBuffer series, ClusterReport cluster) {
        series.add(Metric.CLUSTER_INFO, 1, cluster.name(), cluster.settings().team());
        cluster.problems()
                .forEach(
                        problem -> series.add(Metric.CLUSTER_PROBLEM, 1, cluster.name(), Text.lower(problem.reason())));
        for (Policy lock : cluster.policies()) {
            series.add(
                    Metric.INFO,
                    1,
                    cluster.name(),
                    lock.name(),
                    Text.lower(lock.kind()),
                    Text.lower(lock.severity()),
                    cluster.teamOf(lock));
            Labels labels = labels(Metric.DUPLICATED_KEYS, cluster.name(), lock.name());
            if (lock.hasLimits()) {
                series.add(
                        Metric.HOLD_LIMIT_SECONDS,
                        labels,
                        Seconds.atLeast(lock.maxHold().toNanos()));
            }
            if (lock.minHolders() > 0) {
                series.add(Metric.MIN_HOLDERS, labels, lock.minHolders());
            }
            cluster.duplicatedKeys(lock.name()).ifPresent(keys -> series.add(Metric.DUPLICATED_KEYS, labels, keys));
        }
    }

    private static void addMember(SeriesBuffer series, MemberReport member) {
        Labels labels = labels(Metric.MEMBER_UP, member.cluster(), member.name());
        SamplingHealth health = member.state().health();
        series.add(Metric.MEMBER_UP, labels, member.isUp() ? 1 : 0);
        series.add(Metric.SAMPLES_TOTAL, labels, health.attempts());
        series.add(Metric.SAMPLE_FAILURES_TOTAL, labels, health.failures());
        if (health.attempts() > 0) {
            series.add(
                    Metric.SAMPLE_DURATION_SECONDS,
                    labels,
                    TimeUnit.NANOSECONDS.toMicros(health.durationNanos()) / 1e6);
        }
        if (health.lastSuccess() != null) {
            series.add(Metric.SAMPLE_LAST_SUCCESS_TIMESTAMP_SECONDS, labels, seconds(health.lastSuccess()));
        }
        Set<Problem.Reason> reasons = EnumSet.noneOf(Problem.Reason.class);
        member.problems().forEach(problem -> reasons.add(problem.reason()));
        reasons.forEach(
                reason -> series.add(Metric.MEMBER_PROBLEM, 1, member.cluster(), member.name(), Text.lower(reason)));
        member.server().ifPresent(server -> {
            series.add(Metric.MEMBER_PRIMARY, labels, server.primary() ? 1 : 0);
            series.add(
                    Metric.MEMBER_INFO,
                    1,
                    member.cluster(),
                    member.name(),
                    Text.lower(server.engine()),
                    server.version());
            series.add(Metric.KEYS_OMITTED, labels, member.keysOmitted());
            if (server.lockTableCapacity() > 0) {
                series.add(Metric.MEMBER_LOCK_TABLE_CAPACITY, labels, server.lockTableCapacity());
            }
            if (server.maxConnections() > 0) {
                series.add(Metric.MEMBER_MAX_CONNECTIONS, labels, server.maxConnections());
            }
        });
    }

    private static void addLock(SeriesBuffer series, MemberReport member, String lock) {
        Labels labels = labels(Metric.HOLDERS, member.cluster(), member.name(), lock);
        // A counter goes on while its member is down, which is when a failover counts.
        series.add(
                Metric.INTERRUPTED_HOLDS_TOTAL,
                labels,
                member.state().interruptions().counts().getOrDefault(lock, 0L));
        member.locks().ifPresent(locks -> {
            Totals totals = locks.totals(lock);
            series.add(Metric.HOLDERS, labels, totals.holders());
            series.add(Metric.WAITERS, labels, totals.waiters());
            series.add(Metric.POLLERS, labels, totals.pollers());
            series.add(
                    Metric.HELD_AGE_SECONDS,
                    labels,
                    Seconds.atLeast(totals.ages().observed()));
            series.add(
                    Metric.HELD_AGE_LOWER_BOUND_SECONDS,
                    labels,
                    Seconds.atLeast(totals.ages().lower()));
            series.add(
                    Metric.HELD_AGE_UPPER_BOUND_SECONDS,
                    labels,
                    Seconds.atMost(totals.ages().upper()));
            series.add(Metric.WAIT_AGE_SECONDS, labels, Seconds.atLeast(totals.waitAgeNanos()));
            series.add(Metric.OVERDUE_HOLDS, labels, totals.overdueHolds());
            series.add(Metric.OVERDUE_WAITERS, labels, totals.overdueContenders());
            if (locks.tracked().server().engine() == Engine.POSTGRESQL) {
                series.add(Metric.BLOCKED_AGE_SECONDS, labels, Seconds.atLeast(totals.blockedAgeNanos()));
            }
        });
    }

    private static void addKeys(SeriesBuffer series, MemberReport member) {
        Set<KeySeriesSelector.KeyLabels> keys = new HashSet<>();
        for (KeySeriesSelector.Entry entry : member.keySeries()) {
            KeySeriesSelector.HoldLabels hold = entry.labels();
            KeySeriesSelector.KeyLabels key = hold.key();
            Identity who = hold.holder();
            series.add(
                    Metric.KEY_HELD_AGE_SECONDS,
                    Seconds.atLeast(entry.hold().ages().observed()),
                    member.cluster(),
                    member.name(),
                    key.lock(),
                    key.database(),
                    key.key(),
                    Text.lower(hold.mode()),
                    hold.session(),
                    who.user(),
                    who.application(),
                    who.client());
            if (keys.add(key)) {
                series.add(
                        Metric.KEY_WAITERS,
                        entry.keyWaiters(),
                        member.cluster(),
                        member.name(),
                        key.lock(),
                        key.database(),
                        key.key());
            }
        }
    }

    /** A member that a failover has removed shows only the holds that it lost. */
    private static void addDeparted(SeriesBuffer series, MemberReport member) {
        member.state()
                .interruptions()
                .counts()
                .forEach((lock, count) -> series.add(
                        Metric.INTERRUPTED_HOLDS_TOTAL,
                        labels(Metric.HOLDERS, member.cluster(), member.name(), lock),
                        count));
    }

    private static double seconds(Instant moment) {
        return moment.toEpochMilli() / 1000.0;
    }
}
