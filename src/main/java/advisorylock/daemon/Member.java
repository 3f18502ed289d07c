package advisorylock.daemon;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.config.Settings;
import advisorylock.lock.Sample;
import advisorylock.report.MemberReport;
import advisorylock.rule.Rules;
import advisorylock.source.MemberSampler;
import advisorylock.source.SampleFailure;
import advisorylock.source.SystemClock;
import advisorylock.track.MemberState;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One member's sampling loop. An attempt waits for the database without holding any lock. */
final class Member {

    /** What a reload can change. Attempts fall on {@code origin + n * interval}. */
    record Plan(Settings settings, Endpoint endpoint, Rules rules, List<Member> cluster, long origin) {}

    private final Threads threads;
    private final Runnable onChange;
    private final EventLog journal;
    private final MemberSampler source;
    private volatile MemberReport report;

    // Guarded by this.
    private Plan plan;

    private @Nullable Future<?> nextAttempt;
    private boolean sampling;
    private boolean closed;

    Member(String cluster, Plan plan, Threads threads, Runnable onChange) {
        this.threads = threads;
        this.onChange = onChange;
        this.plan = plan;

        this.source = threads.newSource(plan.endpoint);
        this.journal = new EventLog(cluster, plan.endpoint.name(), SystemClock.INSTANCE.nowNanos());
        this.report = MemberReport.initial(cluster, plan.endpoint.name(), plan.rules);
    }

    MemberReport report() {
        return report;
    }

    synchronized void start(long delay) {
        nextAttempt = threads.after(delay, this::attempt);
    }

    /** Renames the holds at once. The connection is kept unless the way to reach the member has changed. */
    synchronized void follow(Plan next) {
        boolean newInterval = !next.settings
                .sampling()
                .interval()
                .equals(plan.settings.sampling().interval());
        plan = next;
        publish(report.state().withRules(next.rules, journal::add));
        // Under a shorter interval the latest sample may already be too old.
        if (newInterval && nextAttempt != null && nextAttempt.cancel(false)) {
            start(0);
        }
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        source.close();
    }

    private void attempt() {
        Plan current;

        synchronized (this) {
            if (closed || sampling) {
                return;
            }
            sampling = true;
            current = plan;
        }
        long startedAt = SystemClock.INSTANCE.nowNanos();
        try {
            source.setEndpoint(current.endpoint);
            Sample sample = source.sample(new SampleRequest(
                    current.settings.sampling().timeout(),
                    current.settings.sampling().maxLocks(),
                    current.rules,
                    true,
                    List.of()));
            Instant wallClock = wallClockAt(sample.finishedAtNanos());
            record(state -> state.afterSample(sample, wallClock, journal::add));
        } catch (SampleFailure failure) {
            if (failure.getCause() != null && !failure.problems().equals(report.problems())) {
                Log.bug(failure.getCause());
            }
            List<MemberState> cluster = current.cluster.stream()
                    .map(member -> member.report.state())
                    .toList();
            record(state -> state.afterFailure(
                    failure.problems(),
                    SystemClock.INSTANCE.nowNanos() - startedAt,
                    cluster,
                    current.settings.sampling().maxSampleAgeNanos(),
                    journal::add));
        } finally {
            scheduleAfter(startedAt);
        }
        onChange.run();
    }

    /** Reads the two clocks again if the thread was paused between them. */
    private static Instant wallClockAt(long moment) {
        while (true) {
            long before = SystemClock.INSTANCE.nowNanos();
            Instant now = Instant.now();
            if (SystemClock.INSTANCE.nowNanos() - before < TimeUnit.MILLISECONDS.toNanos(1)) {
                return now.minusNanos(before - moment);
            }
        }
    }

    private synchronized void record(UnaryOperator<MemberState> step) {
        if (!closed) {
            publish(step.apply(report.state()));
        }
    }

    private void publish(MemberState state) {
        report = report.next(state, plan.settings);
        journal.write(state.health(), SystemClock.INSTANCE.nowNanos());
    }

    private synchronized void scheduleAfter(long lastStart) {
        sampling = false;
        long interval = plan.settings.sampling().interval().toNanos();
        long now = SystemClock.INSTANCE.nowNanos();
        // A sample that overruns skips its turn, which eases a slow server. A failure waits a whole interval to log in
        // again.
        long delay = report.isUp() ? interval - Math.floorMod(now - plan.origin, interval) : lastStart + interval - now;
        if (!closed) {
            start(Math.max(0, delay));
        }
    }
}
