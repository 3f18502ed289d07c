package advisorylock.web;

import advisorylock.report.Report;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;

/** What the web port shows. No method waits for a database. */
public interface Content {

    Report report();

    MetricSnapshots metrics();

    /** The whole of {@link #metrics}, encoded. */
    byte[] scrape(Exposition.Format format);
}
