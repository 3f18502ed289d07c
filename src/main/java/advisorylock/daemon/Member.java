package advisorylock.daemon;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import advisorylock.lock.Engine;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.report.LockTracker;
import advisorylock.source.MemberSampler;
import advisorylock.source.SampleFailure;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Samples one member, and tells the tracker and the log. It holds no lock while it waits for the database. */
final class Member implements Scheduler.Job {
    private static final Problem BUG = new Problem(
            Problem.Reason.OTHER, "the exporter failed to process a sample", "Please report the error in its log.");

    private final String cluster;
    private final String name;
    private final LockTracker tracker;
    private final Clock clock;
    private final EventLog log;
    private final @Nullable MemberSampler sampler;
    private volatile MemberPlan.Target target;
    private List<Problem> lastProblems = List.of();

    /** Guarded by this. Once it is set, the tracker hears no more of this member. */
    private boolean stopped;

    Member(String cluster, MemberPlan.Target target, LockTracker tracker, Clock clock, Threads threads) {
        this.cluster = cluster;
        this.name = target.name();
        this.target = target;
        this.tracker = tracker;
        this.clock = clock;
        this.sampler = target.endpoint() == null ? null : threads.newSampler(target.endpoint());
        this.log = new EventLog(cluster, name, clock.nowNanos());
    }

    EventLog eventLog() {
        return log;
    }

    /** False if the target needs another driver. The connection is kept unless the way to log in has changed. */
    boolean retarget(MemberPlan.Target next) {
        boolean fits = !next.isPending() && engineOf(next).equals(engineOf(target));
        if (fits) {
            target = next;
        }
        return fits;
    }

    private static Optional<Engine> engineOf(MemberPlan.Target target) {
        return Optional.ofNullable(target.endpoint()).map(Endpoint::engine);
    }

    @Override
    public boolean attempt() {
        long startedAtNanos = clock.nowNanos();
        try {
            return sample(target);
        } catch (SampleFailure failure) {
            fail(failure.problems(), failure.getCause(), startedAtNanos);
        } catch (RuntimeException e) {
            fail(List.of(BUG), e, startedAtNanos);
        }
        return false;
    }

    private boolean sample(MemberPlan.Target current) throws SampleFailure {
        Endpoint endpoint = current.endpoint();
        if (endpoint == null || sampler == null) {
            throw new SampleFailure(requireNonNull(current.problem()));
        }
        SampleRequest request = request(endpoint).orElse(null);
        if (request == null) {
            return false;
        }
        sampler.setEndpoint(endpoint);
        Sample sample = sampler.sample(request);
        Instant finishedAt = wallClockAt(sample.finishedAtNanos());
        record(() -> tracker.recordSample(cluster, name, sample, finishedAt));
        return true;
    }

    private synchronized Optional<SampleRequest> request(Endpoint current) {
        return stopped ? Optional.empty() : tracker.request(cluster, name, current.engine());
    }

    private void fail(List<Problem> problems, @Nullable Throwable bug, long startedAtNanos) {
        if (bug != null && !problems.equals(lastProblems)) {
            Log.bug(bug);
        }
        long now = clock.nowNanos();
        record(() -> tracker.recordFailure(cluster, name, problems, now - startedAtNanos, now));
    }

    private synchronized void record(Runnable outcome) {
        if (!stopped) {
            outcome.run();
            tracker.health(cluster, name).ifPresent(health -> {
                lastProblems = health.problems();
                log.writeHealth(health, clock.nowNanos());
            });
        }
    }

    /** Reads the two clocks again if the thread was paused between them. */
    private Instant wallClockAt(long momentNanos) {
        while (true) {
            long before = clock.nowNanos();
            Instant now = Instant.now();
            if (clock.nowNanos() - before < TimeUnit.MILLISECONDS.toNanos(1)) {
                return now.minusNanos(before - momentNanos);
            }
        }
    }

    synchronized void stop() {
        stopped = true;
    }

    /** May block for seconds. A sample that is under way fails at once. */
    void disconnect() {
        if (sampler != null) {
            sampler.close();
        }
    }
}
