package advisorylock.daemon;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Identity;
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
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Writes one member's problems and events to the log: each problem once, and events at a bounded rate. */
final class EventLog {
    private static final int BURST = 20;
    private static final long REFILL_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(6);

    private final String cluster;
    private final String member;
    private Set<String> reported = Set.of();
    private long tokens = BURST;
    private long refilledAt;
    private long suppressed;

    EventLog(String cluster, String member, long nowNanos) {
        this.cluster = cluster;
        this.member = member;
        this.refilledAt = nowNanos;
    }

    /** After each attempt to sample: logs the problems that are new, or the recovery. */
    synchronized void writeHealth(SamplingHealth health, long nowNanos) {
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
                Seconds.atLeast(health.durationNanos()));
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
                log(event);
            } else {
                suppressed++;
            }
        }
    }

    /** Says how many events were left out since it last did, if any were. */
    synchronized void writeSuppressed() {
        if (suppressed > 0) {
            Log.warn("too many events to log", "db_cluster", cluster, "member", member, "suppressed", suppressed);
            suppressed = 0;
        }
    }

    private void log(Event event) {
        HoldGroup holds = event.holds();
        if (event instanceof Event.Ended ended) {
            Log.info(
                    "a hold has ended",
                    fields(
                            "ended",
                            holds,
                            "ended_at",
                            instant(holds.timeline().lastSeenAt()),
                            "ended_by",
                            Text.lower(ended.by())));
        } else if (event instanceof Event.Interrupted lost) {
            String message = lost.cause() == Event.Cause.SERVER_DEMOTED
                    ? "the server of a hold is no longer the primary; another job can now take the same key on the new one"
                    : "a hold was lost in a restart or failover; its job may run twice";
            Log.warn(message, fields("interrupted", holds, "cause", Text.lower(lost.cause())));
        } else if (event instanceof Event.Blocking) {
            Contender stuck = requireNonNull(holds.contention().named()).contender();
            Identity who = stuck.session().identity();
            Log.warn(
                    "sessions are stuck behind a hold",
                    fields(
                            "blocking",
                            holds,
                            "contender",
                            Text.lower(stuck.role()),
                            "contender_session",
                            stuck.session().label(),
                            "contender_user",
                            who.user(),
                            "contender_application",
                            who.application(),
                            "contender_client",
                            who.client()));
        } else if (event instanceof Event.Duplicated) {
            Log.warn("a key is held on two servers at once", fields("duplicated", holds));
        } else {
            Log.warn("a hold is overdue", fields("overdue", holds));
        }
    }

    private Object[] fields(String event, HoldGroup holds, Object... more) {
        Session holder = holds.session();
        Identity who = holder.identity();
        Contention.Peaks peaks = holds.contention().peaks();
        List<Object> fields = new ArrayList<>(List.of(
                "event",
                event,
                "db_cluster",
                cluster,
                "member",
                member,
                "lock",
                holds.policy().name()));
        Collections.addAll(
                fields,
                "database",
                holds.firstKey().database(),
                "key",
                holds.firstKey().key().text());
        Collections.addAll(fields, "holds", holds.acquisitions().size(), "mode", Text.lower(holds.mode()));
        Collections.addAll(
                fields,
                "held_age_seconds",
                Seconds.atLeast(holds.ages().observed()),
                "began_at",
                instant(holds.since()));
        Collections.addAll(
                fields,
                "session",
                holder.label(),
                "user",
                who.user(),
                "application",
                who.application(),
                "client",
                who.client());
        Collections.addAll(
                fields, "diagnosis", Text.lower(holds.diagnosis()), "shared_connection", holds.isOnSharedConnection());
        Collections.addAll(
                fields,
                "statement",
                holder.activity().statement(),
                "first_statement",
                holds.history().firstStatement());
        Collections.addAll(fields, "peak_waiters", peaks.waiters(), "peak_pollers", peaks.pollers());
        Collections.addAll(fields, "longest_wait_seconds", Seconds.atLeast(peaks.longestWaitNanos()));
        Collections.addAll(fields, more);
        return fields.toArray();
    }

    private static Instant instant(long momentNanos) {
        return Instant.ofEpochMilli(TimeUnit.NANOSECONDS.toMillis(momentNanos));
    }
}
