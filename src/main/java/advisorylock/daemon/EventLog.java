package advisorylock.daemon;

import static advisorylock.daemon.Log.LOG;
import static java.util.Objects.requireNonNull;

import advisorylock.lock.Problem;
import advisorylock.lock.Session;
import advisorylock.lock.Text;
import advisorylock.report.Seconds;
import advisorylock.track.Contender;
import advisorylock.track.Contention;
import advisorylock.track.Event;
import advisorylock.track.HoldGroup;
import advisorylock.track.SamplingHealth;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Writes one member's problems and events to the log: each problem once, and events at a bounded rate. */
final class EventLog {
    private static final int BURST = 20;
    private static final long REFILL_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(6);

    private final Log log;
    private Set<String> reported = Set.of();
    private long tokens = BURST;
    private long refilledAt;
    private long suppressed;

    EventLog(String cluster, String member, long nowNanos) {
        this.log = LOG.with("db_cluster", cluster).with("member", member);
        this.refilledAt = nowNanos;
    }

    /** After each attempt to sample: logs the problems that are new, or the recovery. */
    synchronized void writeHealth(SamplingHealth health, long nowNanos) {
        // Messages may differ in each attempt, by a port or a count, while the trouble stays the same.
        Set<String> current = new HashSet<>();
        for (Problem problem : health.problems()) {
            String trouble = problem.reason() + problem.remedy();
            if (current.add(trouble) && !reported.contains(trouble)) {
                log.with("reason", Text.lower(problem.reason()))
                        .with("error", problem.message())
                        .with("remedy", problem.remedy())
                        .warn(health.usable() ? "the view of a member is partial" : "a member cannot be sampled");
            }
        }
        if (current.isEmpty() && !reported.isEmpty()) {
            log.info("a member is healthy again");
        }
        reported = current;
        if (Log.showsDebug()) {
            log.with("usable", health.usable())
                    .with("duration_seconds", Seconds.atLeast(health.durationNanos()))
                    .debug("sampled");
        }
        writeEvents(List.of(), nowNanos);
    }

    synchronized void writeEvents(List<Event> events, long nowNanos) {
        long periods = (nowNanos - refilledAt) / REFILL_PERIOD_NANOS;
        tokens = Math.min(BURST, tokens + periods);
        refilledAt += periods * REFILL_PERIOD_NANOS;
        if (suppressed > 0 && tokens > 0) {
            writeSuppressed();
            tokens--;
        }
        // An interruption has its own line, and a flood of unnamed holds must not hide a named one.
        List<Event> namedFirst = new ArrayList<>(events);
        namedFirst.removeIf(event -> event instanceof Event.Ended ended && ended.by() == Event.EndedBy.INTERRUPTED);
        namedFirst.sort(Comparator.comparing(event -> event.holds().policy().isUnnamed()));
        for (Event event : namedFirst) {
            if (tokens > 0) {
                tokens--;
                write(event);
            } else {
                suppressed++;
            }
        }
    }

    /** Says how many events were left out since it last did, if any were. */
    synchronized void writeSuppressed() {
        if (suppressed > 0) {
            log.with("suppressed", suppressed).warn("too many events to log");
            suppressed = 0;
        }
    }

    private void write(Event event) {
        HoldGroup holds = event.holds();
        if (event instanceof Event.Ended ended) {
            about("ended", holds)
                    .with("ended_at", instant(holds.timeline().lastSeenAt()))
                    .with("ended_by", Text.lower(ended.by()))
                    .info("a hold has ended");
        } else if (event instanceof Event.Interrupted lost) {
            String message = lost.cause() == Event.Cause.SERVER_DEMOTED
                    ? "the server of a hold is no longer the primary; another job can now take the same key on the new one"
                    : "a hold was lost in a restart or failover; its job may run twice";
            about("interrupted", holds).with("cause", Text.lower(lost.cause())).warn(message);
        } else if (event instanceof Event.Blocking) {
            Contender stuck = requireNonNull(holds.contention().named()).contender();
            Log line = about("blocking", holds).with("contender", Text.lower(stuck.role()));
            withSession(line, "contender_", stuck.session()).warn("sessions are stuck behind a hold");
        } else if (event instanceof Event.Duplicated) {
            about("duplicated", holds).warn("a key is held on two servers at once");
        } else {
            about("overdue", holds).warn("a hold is overdue");
        }
    }

    private Log about(String event, HoldGroup holds) {
        Contention.Peaks peaks = holds.contention().peaks();
        Log line = LOG.with("event", event)
                .with(log)
                .with("lock", holds.policy().name())
                .with("database", holds.firstKey().database())
                .with("key", holds.firstKey().key().text())
                .with("holds", holds.acquisitions().size())
                .with("mode", Text.lower(holds.mode()))
                .with("held_age_seconds", Seconds.atLeast(holds.ages().observed()))
                .with("began_at", instant(holds.since()));
        return withSession(line, "", holds.session())
                .with("diagnosis", Text.lower(holds.diagnosis()))
                .with("shared_connection", holds.isOnSharedConnection())
                .with("statement", holds.session().activity().statement())
                .with("first_statement", holds.history().firstStatement())
                .with("peak_waiters", peaks.waiters())
                .with("peak_pollers", peaks.pollers())
                .with("longest_wait_seconds", Seconds.atLeast(peaks.longestWaitNanos()));
    }

    private static Log withSession(Log line, String prefix, Session session) {
        return line.with(prefix + "session", session.label())
                .with(prefix + "user", session.identity().user())
                .with(prefix + "application", session.identity().application())
                .with(prefix + "client", session.identity().client());
    }

    private static Instant instant(long momentNanos) {
        return Instant.ofEpochMilli(TimeUnit.NANOSECONDS.toMillis(momentNanos));
    }
}
