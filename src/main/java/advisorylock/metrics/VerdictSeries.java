package advisorylock.metrics;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Identity;
import advisorylock.lock.Session;
import advisorylock.lock.Text;
import advisorylock.report.Hold;
import advisorylock.report.MemberReport;
import advisorylock.report.Seconds;
import advisorylock.report.Verdict;
import advisorylock.track.Contender;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** The series from which the alert rules fire and write their notifications. */
final class VerdictSeries {
    private VerdictSeries() {}

    static void add(SeriesBuffer series, MemberReport member, Verdict verdict) {
        DatabaseKey key = verdict.key();
        series.add(
                Metric.VERDICT,
                1,
                values(
                        member,
                        verdict,
                        key == null ? "" : key.database(),
                        key == null ? "" : key.key().text()));
        // A session that was interrupted twice, or a name that MariaDB cuts, can give two holds the same labels.
        Set<Labels> added = new HashSet<>();
        for (Hold hold : verdict.holds()) {
            Session holder = hold.group().session();
            Identity who = holder.identity();
            Labels labels = SeriesBuffer.labels(
                    Metric.VERDICT_HELD_SECONDS,
                    values(
                            member,
                            verdict,
                            hold.key().database(),
                            hold.key().key().text(),
                            Text.lower(hold.group().mode()),
                            holder.label(),
                            who.user(),
                            who.application(),
                            who.client(),
                            hold.group().isOnSharedConnection() ? "true" : ""));
            if (added.add(labels)) {
                series.add(
                        Metric.VERDICT_HELD_SECONDS,
                        labels,
                        Seconds.atLeast(hold.ages().observed()));
            }
        }
        Verdict.Stuck stuck = verdict.contender();
        if (stuck != null) {
            Contender contender = stuck.contender();
            Identity who = contender.session().identity();
            series.add(
                    Metric.VERDICT_STUCK_SECONDS,
                    Seconds.atLeast(contender.ageNanos()),
                    values(
                            member,
                            verdict,
                            stuck.key().database(),
                            stuck.key().key().text(),
                            Text.lower(contender.role()),
                            contender.session().label(),
                            who.user(),
                            who.application(),
                            who.client()));
        }
    }

    private static String[] values(MemberReport member, Verdict verdict, String... more) {
        return Stream.concat(
                        Stream.of(member.cluster(), member.name(), verdict.lock(), Text.lower(verdict.kind())),
                        Stream.of(more))
                .toArray(String[]::new);
    }
}
