package advisorylock.metrics;

import advisorylock.lock.Text;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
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

/** Gathers the series of one scrape, and turns them into the library's snapshots. */
final class SeriesBuffer {
    private record Point(Labels labels, double value) {}

    private final Map<Metric, List<Point>> points = new EnumMap<>(Metric.class);

    /** The labels of a metric, which serve all metrics with the same label names. */
    static Labels labels(Metric metric, String... values) {
        Arrays.setAll(values, i -> Text.label(values[i]));
        return Labels.of(metric.labelNames(), values);
    }

    void add(Metric metric, Labels labels, long count) {
        add(metric, labels, (double) count);
    }

    void add(Metric metric, Labels labels, double value) {
        points.computeIfAbsent(metric, first -> new ArrayList<>()).add(new Point(labels, value));
    }

    void add(Metric metric, double value, String... labelValues) {
        add(metric, labels(metric, labelValues), value);
    }

    MetricSnapshots snapshots() {
        List<MetricSnapshot> snapshots = new ArrayList<>();
        points.forEach((metric, its) -> snapshots.add(snapshot(metric, its)));
        return new MetricSnapshots(snapshots);
    }

    private static MetricSnapshot snapshot(Metric metric, List<Point> points) {
        if (metric.isCounter()) {
            return new CounterSnapshot(
                    metric.metadata(),
                    points.stream()
                            .map(point -> new CounterDataPointSnapshot(point.value, point.labels, null, 0))
                            .toList());
        }
        if (metric.isInfo()) {
            return new InfoSnapshot(
                    metric.metadata(),
                    points.stream()
                            .map(point -> new InfoDataPointSnapshot(point.labels))
                            .toList());
        }
        return new GaugeSnapshot(
                metric.metadata(),
                points.stream()
                        .map(point -> new GaugeDataPointSnapshot(point.value, point.labels, null))
                        .toList());
    }
}
