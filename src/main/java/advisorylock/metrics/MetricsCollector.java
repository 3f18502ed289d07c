package advisorylock.metrics;

import advisorylock.lock.Engine;
import advisorylock.lock.Identity;
import advisorylock.lock.Problem;
import advisorylock.lock.Text;
import advisorylock.report.KeySeriesSelector;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.report.Seconds;
import advisorylock.report.Totals;
import advisorylock.rule.Policy;
import advisorylock.track.SamplingHealth;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot.InfoDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Turns reports into snapshots, one at a time. */
public final class MetricsCollector {

    private record Point(Labels labels, double value) {}

    private record LabelsId(Metric metric, List<String> values) {}

    private record DetailLabels(Labels ofHold, Labels ofKey) {}

    private final Map<Metric, List<Point>> points = new EnumMap<>(Metric.class);

    /** Checking and sorting labels costs more than writing them, so those of the last report are used again. */
    private Map<LabelsId, Labels> previousLabels = new HashMap<>();

    private Map<LabelsId, Labels> currentLabels = new HashMap<>();

    /** A listed hold keeps one object for its labels, which no other member shares. */
    private IdentityHashMap<KeySeriesSelector.HoldLabels, DetailLabels> previousDetail = new IdentityHashMap<>();

    private IdentityHashMap<KeySeriesSelector.HoldLabels, DetailLabels> currentDetail = new IdentityHashMap<>();

    public List<MetricSnapshot> of(Report report, ExporterStatus status) {
        previousDetail = currentDetail;
        currentDetail = new IdentityHashMap<>(previousDetail.size());
        previousLabels = currentLabels;
        currentLabels = new HashMap<>();
        for (Report.Cluster cluster : report.clusters()) {
            addCluster(cluster);
            cluster.members().forEach(this::addMember);
        }
        add(Metric.EXPORTER_BUILD_INFO, labels(Metric.EXPORTER_BUILD_INFO, status.version()), 1);
        add(Metric.EXPORTER_CONFIG_LAST_RELOAD_SUCCESSFUL, Labels.EMPTY, status.lastReloadSuccessful() ? 1 : 0);
        add(Metric.EXPORTER_CONFIG_LAST_RELOAD_SUCCESS_TIMESTAMP_SECONDS, Labels.EMPTY, seconds(status.loadedAt()));

        List<MetricSnapshot> snapshots = new ArrayList<>();
        points.forEach((metric, its) -> snapshots.add(snapshot(metric, its)));
        points.clear();
        return snapshots;
    }

    private void addCluster(Report.Cluster cluster) {
        for (Policy lock : cluster.locks()) {
            Labels labels = labels(Metric.DUPLICATED_KEYS, cluster.name(), lock.name());
            if (lock.hasLimits()) {
                add(
                        Metric.HOLD_LIMIT_SECONDS,
                        labels,
                        Seconds.atLeast(lock.maxHold().toNanos()));
            }
            if (lock.minHolders() > 0) {
                add(Metric.MIN_HOLDERS, labels, lock.minHolders());
            }
            cluster.duplicatedKeys(lock.name()).ifPresent(keys -> add(Metric.DUPLICATED_KEYS, labels, keys));
        }
    }

    private void addMember(MemberReport member) {
        Labels labels = labels(Metric.MEMBER_UP, member.cluster(), member.name());
        SamplingHealth health = member.state().health();
        add(Metric.MEMBER_UP, labels, member.isUp() ? 1 : 0);
        add(Metric.SAMPLES_TOTAL, labels, health.attempts());
        add(Metric.SAMPLE_FAILURES_TOTAL, labels, health.failures());
        if (health.attempts() > 0) {
            add(Metric.SAMPLE_DURATION_SECONDS, labels, TimeUnit.NANOSECONDS.toMicros(health.duration()) / 1e6);
        }
        if (health.lastSuccess() != null) {
            add(Metric.SAMPLE_LAST_SUCCESS_TIMESTAMP_SECONDS, labels, seconds(health.lastSuccess()));
        }
        Set<Problem.Reason> reasons = EnumSet.noneOf(Problem.Reason.class);
        member.problems().forEach(problem -> reasons.add(problem.reason()));
        reasons.forEach(reason -> add(
                Metric.MEMBER_PROBLEM,
                labels(Metric.MEMBER_PROBLEM, member.cluster(), member.name(), Text.lower(reason)),
                1));

        member.server().ifPresent(server -> {
            add(Metric.MEMBER_PRIMARY, labels, server.primary() ? 1 : 0);
            add(
                    Metric.MEMBER_INFO,
                    labels(
                            Metric.MEMBER_INFO,
                            member.cluster(),
                            member.name(),
                            Text.lower(server.engine()),
                            server.version()),
                    1);
            add(Metric.KEYS_OMITTED, labels, member.keysOmitted());
            if (server.lockTableCapacity() > 0) {
                add(Metric.MEMBER_LOCK_TABLE_CAPACITY, labels, server.lockTableCapacity());
            }
        });
        member.locks().forEach(lock -> addLock(member, lock.name()));
        addDetail(member);
    }

    private void addLock(MemberReport member, String lock) {
        Labels labels = labels(Metric.HOLDERS, member.cluster(), member.name(), lock);
        // A counter goes on while its member is down, which is when a failover counts.
        add(Metric.INTERRUPTED_HOLDS_TOTAL, labels, member.state().interrupted().getOrDefault(lock, 0L));
        member.findings().ifPresent(findings -> {
            Totals totals = findings.totals(lock);
            add(Metric.HOLDERS, labels, totals.holders());
            add(Metric.WAITERS, labels, totals.waiters());
            add(Metric.HELD_AGE_SECONDS, labels, Seconds.atLeast(totals.ages().observed()));
            add(
                    Metric.HELD_AGE_LOWER_BOUND_SECONDS,
                    labels,
                    Seconds.atLeast(totals.ages().lower()));
            add(
                    Metric.HELD_AGE_UPPER_BOUND_SECONDS,
                    labels,
                    Seconds.atMost(totals.ages().upper()));
            add(Metric.WAIT_AGE_SECONDS, labels, Seconds.atLeast(totals.waitAge()));
            add(Metric.OVERDUE_HOLDS, labels, totals.overdueHolds());
            add(Metric.OVERDUE_WAITERS, labels, totals.overdueWaiters());
            if (findings.observation().server().engine() == Engine.POSTGRESQL) {
                add(Metric.BLOCKED_AGE_SECONDS, labels, Seconds.atLeast(totals.blockedAge()));
            }
        });
    }

    private void addDetail(MemberReport member) {
        Set<KeySeriesSelector.KeyLabels> keys = new HashSet<>();
        for (KeySeriesSelector.Entry entry : member.detail()) {
            DetailLabels labels = previousDetail.get(entry.labels());
            if (labels == null) {
                labels = detailLabels(member, entry.labels());
            }
            currentDetail.put(entry.labels(), labels);
            add(
                    Metric.KEY_HELD_AGE_SECONDS,
                    labels.ofHold,
                    Seconds.atLeast(entry.hold().ages().observed()));
            if (keys.add(entry.labels().key())) {
                add(Metric.KEY_WAITERS, labels.ofKey, entry.keyWaiters());
            }
        }
    }

    private static DetailLabels detailLabels(MemberReport member, KeySeriesSelector.HoldLabels hold) {
        KeySeriesSelector.KeyLabels key = hold.key();
        Identity holder = hold.holder();
        return new DetailLabels(
                newLabels(
                        Metric.KEY_HELD_AGE_SECONDS,
                        member.cluster(),
                        member.name(),
                        key.lock(),
                        key.database(),
                        key.key(),
                        Text.lower(hold.mode()),
                        hold.session(),
                        holder.user(),
                        holder.application(),
                        holder.client()),
                newLabels(Metric.KEY_WAITERS, member.cluster(), member.name(), key.lock(), key.database(), key.key()));
    }

    private static Labels newLabels(Metric metric, String... values) {
        return Labels.of(metric.labelNames(), Stream.of(values).map(Text::label).toArray(String[]::new));
    }

    /** The labels of a metric, which serve all metrics with the same label names. */
    private Labels labels(Metric metric, String... values) {
        LabelsId id = new LabelsId(metric, Arrays.asList(values));
        Labels labels = previousLabels.get(id);
        if (labels == null) {
            labels = newLabels(metric, values);
        }
        currentLabels.put(id, labels);
        return labels;
    }

    private void add(Metric metric, Labels labels, long count) {
        add(metric, labels, (double) count);
    }

    private void add(Metric metric, Labels labels, double value) {
        points.computeIfAbsent(metric, first -> new ArrayList<>()).add(new Point(labels, value));
    }

    private static double seconds(Instant moment) {
        return moment.toEpochMilli() / 1000.0;
    }

    private static MetricSnapshot snapshot(Metric metric, List<Point> points) {
        // The writers add these suffixes.
        String name = metric.isCounter() || metric.isInfo()
                ? metric.fullName().substring(0, metric.fullName().lastIndexOf('_'))
                : metric.fullName();
        MetricMetadata metadata = new MetricMetadata(name, metric.help());
        if (metric.isCounter()) {
            return new CounterSnapshot(
                    metadata,
                    points.stream()
                            .map(point -> new CounterDataPointSnapshot(point.value, point.labels, null, 0))
                            .toList());
        }
        if (metric.isInfo()) {
            return new InfoSnapshot(
                    metadata,
                    points.stream()
                            .map(point -> new InfoDataPointSnapshot(point.labels))
                            .toList());
        }
        return new GaugeSnapshot(
                metadata,
                points.stream()
                        .map(point -> new GaugeDataPointSnapshot(point.value, point.labels, null))
                        .toList());
    }
}
