package advisorylock.daemon;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.lock.Session;
import advisorylock.lock.Text;
import advisorylock.report.Seconds;
import advisorylock.track.Event;
import advisorylock.track.HoldGroup;
import advisorylock.track.SamplingHealth;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Writes one member's problems and events to the log: each problem once, and events at a bounded rate. */
final class EventLog {
    private static final int BURST = 20;
    private static final long REFILL_PERIOD = TimeUnit.SECONDS.toNanos(6);

    private final String cluster;
    private final String member;
    private Set<String> reported = Set.of();
    private final List<Event> pending = new ArrayList<>();
    private long tokens = BURST;
    private long refilledAt;
    private long suppressed;

    EventLog(String cluster, String member, long now) {
        this.cluster = cluster;
        this.member = member;
        this.refilledAt = now;
    }

    void add(Event event) {
        pending.add(event);
    }

    /** Logs what has changed, and the events that were added since the last call. */
    void write(SamplingHealth health, long now) {
        // Messages may differ in each attempt, by a port or a count, while the trouble stays the same.
        Set<String> current = new HashSet<>();
        for (Problem problem : health.problems()) {
            String trouble = problem.reason() + problem.remedy();
            if (current.add(trouble) && !reported.contains(trouble)) {
                Log.warn(
                        health.usable() ? "the view of a member is partial" : "a member cannot be sampled",
                        "db_cluster",
                        cluster,
                        "member",
                        member,
                        "reason",
                        Text.lower(problem.reason()),
                        "error",
                        problem.message(),
                        "remedy",
                        problem.remedy());
            }
        }
        if (current.isEmpty() && !reported.isEmpty()) {
            Log.info("a member is healthy again", "db_cluster", cluster, "member", member);
        }
        reported = current;
        Log.debug(
                "sampled",
                "db_cluster",
                cluster,
                "member",
                member,
                "usable",
                health.usable(),
                "duration_seconds",
                Seconds.atLeast(health.duration()));
        writeEvents(now);
    }

    private void writeEvents(long now) {
        long periods = (now - refilledAt) / REFILL_PERIOD;
        tokens = Math.min(BURST, tokens + periods);
        refilledAt += periods * REFILL_PERIOD;
        if (suppressed > 0 && tokens > 0) {
            Log.warn("too many events to log", "db_cluster", cluster, "member", member, "suppressed", suppressed);
            suppressed = 0;
            tokens--;
        }
        // A flood of unnamed holds must not hide a named one.
        pending.sort(Comparator.comparing(event -> event.holds().policy().isUnnamed()));
        for (Event event : pending) {
            if (tokens > 0) {
                tokens--;
                log(event);
            } else {
                suppressed++;
            }
        }
        pending.clear();
    }

    private void log(Event event) {
        HoldGroup holds = event.holds();
        Session holder = holds.session();
        Key key = holds.acquisitions().get(0).key();
        List<Object> fields = new ArrayList<>(List.of(
                "event",
                event.type().isInterruption() ? "interrupted" : Text.lower(event.type()),
                "db_cluster",
                cluster,
                "member",
                member,
                "lock",
                holds.policy().name(),
                "database",
                DatabaseKey.of(holder, key).database(),
                "key",
                key.text(),
                "holds",
                holds.acquisitions().size(),
                "mode",
                Text.lower(holds.mode()),
                "held_age_seconds",
                Seconds.atLeast(holds.ages().observed()),
                "session",
                holder.label(),
                "user",
                holder.identity().user(),
                "application",
                holder.identity().application(),
                "client",
                holder.identity().client(),
                "diagnosis",
                Text.lower(holds.diagnosis()),
                "statement",
                holder.activity().statement()));
        switch (event.type()) {
            case OVERDUE -> Log.warn("a hold is overdue", fields.toArray());
            case ENDED -> Log.info("an overdue hold has ended", fields.toArray());
            default -> {
                fields.addAll(List.of("cause", Text.lower(event.type())));
                Log.warn("a hold was lost in a restart or failover; its job may run twice", fields.toArray());
            }
        }
    }
}
