/** The report as Prometheus snapshots. Each metric is declared once, in {@link advisorylock.metrics.Metric}. */
@NullMarked
package advisorylock.metrics;

import org.jspecify.annotations.NullMarked;
