package advisorylock.daemon;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.config.Settings;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.report.FleetTracker;
import advisorylock.source.MemberSampler;
import advisorylock.source.SampleFailure;
import advisorylock.source.SystemClock;
import advisorylock.track.SamplingRounds;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One member's sampling loop. An attempt waits for the database without holding any lock. */
final class Member {

    /** What a reload can change. Attempts fall on {@code origin + n * interval}. */
    record Plan(Settings settings, Endpoint endpoint, long origin) {}

    private static final long SEED = new SplittableRandom().nextLong();

    private final Threads threads;
    private final Runnable onChange;
    private final EventLog journal;
    private final MemberSampler source;
    private final FleetTracker tracker;
    private final String cluster;
    private List<Problem> problems = List.of();
    private boolean up;

    // Guarded by this.
    private Plan plan;

    private @Nullable Future<?> nextAttempt;
    private boolean sampling;
    private boolean closed;

    Member(String cluster, Plan plan, FleetTracker tracker, Threads threads, Runnable onChange) {
        this.cluster = cluster;
        this.tracker = tracker;
        this.threads = threads;
        this.onChange = onChange;
        this.plan = plan;

        this.source = threads.newSource(plan.endpoint);
        this.journal = new EventLog(cluster, plan.endpoint.name(), SystemClock.INSTANCE.nowNanos());
    }

    EventLog eventLog() {
        return journal;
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
        String name = current.endpoint.name();
        long startedAt = SystemClock.INSTANCE.nowNanos();
        try {
            source.setEndpoint(current.endpoint);
            SampleRequest request =
                    tracker.request(cluster, name, current.endpoint.engine()).orElse(null);
            if (request != null) {
                Sample sample = source.sample(request);
                tracker.recordSample(cluster, name, sample, wallClockAt(sample.finishedAtNanos()));
            }
        } catch (SampleFailure failure) {
            if (failure.getCause() != null && !failure.problems().equals(problems)) {
                Log.bug(failure.getCause());
            }
            long now = SystemClock.INSTANCE.nowNanos();
            tracker.recordFailure(cluster, name, failure.problems(), now - startedAt, now);
        } finally {
            tracker.health(cluster, name).ifPresent(health -> {
                problems = health.problems();
                up = health.usable();
                journal.writeHealth(health, startedAt);
            });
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

    private synchronized void scheduleAfter(long lastStart) {
        sampling = false;
        long interval = plan.settings.sampling().interval().toNanos();
        long now = SystemClock.INSTANCE.nowNanos();
        // A sample that overruns skips its turn, which eases a slow server. A failure waits a whole interval to log in
        // again.
        long delay = up
                ? new SamplingRounds(SEED, interval).nextAfter(now - plan.origin) + plan.origin - now
                : lastStart + interval - now;
        if (!closed) {
            start(Math.max(0, delay));
        }
    }
}
