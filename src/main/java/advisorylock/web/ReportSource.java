package advisorylock.web;

import advisorylock.report.Report;
import advisorylock.report.TrackerState;
import advisorylock.track.EndedHold;
import java.util.List;

/** What the web port shows. No method waits for a database. */
public interface ReportSource {
    Report report();

    /** Newest first. An empty cluster or lock name selects all. */
    List<EndedHold> history(String cluster, String lock, int limit);

    String suggestedRules();

    TrackerState state();
}
