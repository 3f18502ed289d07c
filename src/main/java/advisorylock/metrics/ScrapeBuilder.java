package advisorylock.metrics;

import advisorylock.lock.Identity;
import advisorylock.lock.Text;
import advisorylock.report.Seconds;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.DataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot.InfoDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers the series of one scrape. Each instance stands for some label values, in the order of {@link Metric}. */
final class ScrapeBuilder {
    private record Point(Labels labels, double value) {}

    private final Map<Metric, List<Point>> points;
    private final String[] values;

    /** Made once, since all metrics that are added here have the same label names. */
    private @Nullable Labels labels;

    ScrapeBuilder() {
        this(new EnumMap<>(Metric.class), new String[0]);
    }

    private ScrapeBuilder(Map<Metric, List<Point>> points, String[] values) {
        this.points = points;
        this.values = values;
    }

    /** Adds to the same scrape, with these further label values. */
    ScrapeBuilder with(String... more) {
        String[] all = Arrays.copyOf(values, values.length + more.length);
        for (int i = 0; i < more.length; i++) {
            all[values.length + i] = Text.label(more[i]);
        }
        return new ScrapeBuilder(points, all);
    }

    ScrapeBuilder with(Enum<?> modeOrRole, String session, Identity who) {
        return with(Text.lower(modeOrRole), session, who.user(), who.application(), who.client());
    }

    List<String> labelValues() {
        return List.of(values);
    }

    void add(Metric metric, double value) {
        if (labels == null) {
            labels = Labels.of(metric.labelNames(), values);
        }
        points.computeIfAbsent(metric, first -> new ArrayList<>()).add(new Point(labels, value));
    }

    void add(Metric metric, long count) {
        add(metric, (double) count);
    }

    void add(Metric metric, boolean flag) {
        add(metric, flag ? 1 : 0);
    }

    void addAge(Metric metric, long nanos) {
        add(metric, Seconds.atLeast(nanos));
    }

    MetricSnapshots snapshots() {
        List<MetricSnapshot> snapshots = new ArrayList<>();
        points.forEach((metric, its) -> snapshots.add(snapshot(metric, its)));
        return new MetricSnapshots(snapshots);
    }

    private static MetricSnapshot snapshot(Metric metric, List<Point> points) {
        if (metric.isCounter()) {
            return new CounterSnapshot(
                    metric.metadata(), map(points, it -> new CounterDataPointSnapshot(it.value, it.labels, null, 0)));
        }
        return metric.isInfo()
                ? new InfoSnapshot(metric.metadata(), map(points, it -> new InfoDataPointSnapshot(it.labels)))
                : new GaugeSnapshot(
                        metric.metadata(), map(points, it -> new GaugeDataPointSnapshot(it.value, it.labels, null)));
    }

    private static <T extends DataPointSnapshot> List<T> map(List<Point> points, Function<Point, T> convert) {
        return points.stream().map(convert).toList();
    }
}
