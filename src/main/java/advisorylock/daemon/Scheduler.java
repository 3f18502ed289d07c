package advisorylock.daemon;

import advisorylock.lock.Clock;
import advisorylock.track.SamplingRounds;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Runs each job once in an interval. Jobs that succeed all run in one round, so the process wakes once for the whole
 * fleet. A job never overlaps itself: one that is still running when a round begins skips that round.
 */
final class Scheduler {
    /** Logging in costs far more than a sample, so new jobs start this far apart, or closer if there are many. */
    private static final long FIRST_SPACING_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long NEVER = Long.MAX_VALUE;

    /** A member's sample, or a look-up of members. */
    interface Job {
        /** Returns whether it succeeded. The attempt after a failure begins a whole interval after this one did. */
        boolean attempt();
    }

    /** Runs a task that does not block, after a delay. */
    interface Timer {
        void runAfter(long delayNanos, Runnable task);
    }

    private enum Outcome {
        UNTRIED,
        SUCCEEDED,
        FAILED
    }

    private static final class Entry {
        final Job job;
        final long order;
        long dueAtNanos;
        long startedAtNanos;
        long tookNanos;
        Outcome outcome = Outcome.UNTRIED;
        volatile boolean removed;

        Entry(Job job, long order) {
            this.job = job;
            this.order = order;
        }
    }

    private final Clock clock;
    private final Timer timer;
    private final ElasticWorkQueue work;
    private final Map<Job, Entry> entries = new LinkedHashMap<>();

    /** The jobs that are not queued or running, soonest first. */
    private final NavigableSet<Entry> waiting = new TreeSet<>(
            Comparator.<Entry>comparingLong(entry -> entry.dueAtNanos).thenComparingLong(entry -> entry.order));

    private SamplingRounds rounds;
    private long added;
    private boolean started;
    private long tickAtNanos = NEVER;

    /** It runs no job until {@link #start}. */
    Scheduler(Clock clock, Timer timer, Executor threads, SamplingRounds rounds) {
        this.clock = clock;
        this.timer = timer;
        this.work = new ElasticWorkQueue(clock, timer, threads);
        this.rounds = rounds;
    }

    synchronized void start() {
        started = true;
        restartWaiting();
    }

    /** Jobs run again soon, since under a shorter interval the latest samples may already be too old. */
    synchronized void setInterval(long intervalNanos) {
        if (intervalNanos != rounds.intervalNanos()) {
            rounds = new SamplingRounds(rounds.seed(), intervalNanos);
            restartWaiting();
        }
    }

    /** The first of these jobs runs at once, and the others within an interval. */
    synchronized void add(List<? extends Job> jobs) {
        List<Entry> fresh = jobs.stream().map(job -> new Entry(job, added++)).toList();
        fresh.forEach(entry -> entries.put(entry.job, entry));
        stagger(fresh);
    }

    /** An attempt that is under way goes on. */
    synchronized void remove(Job job) {
        Entry entry = entries.remove(job);
        if (entry != null) {
            entry.removed = true;
            waiting.remove(entry);
        }
    }

    /** Runs a task that may block, as soon as it can. */
    void runOnce(Runnable task) {
        work.addChore(task);
    }

    private void restartWaiting() {
        List<Entry> all = List.copyOf(waiting);
        waiting.clear();
        stagger(all);
    }

    private void stagger(List<Entry> some) {
        long spacingNanos = Math.min(FIRST_SPACING_NANOS, rounds.intervalNanos() / Math.max(1, some.size()));
        long dueAtNanos = clock.nowNanos();
        for (Entry entry : some) {
            waitUntil(entry.outcome == Outcome.FAILED ? Math.max(dueAtNanos, retryAtNanos(entry)) : dueAtNanos, entry);
            dueAtNanos += spacingNanos;
        }
    }

    private long retryAtNanos(Entry entry) {
        return entry.startedAtNanos + rounds.intervalNanos();
    }

    private void waitUntil(long dueAtNanos, Entry entry) {
        entry.dueAtNanos = dueAtNanos;
        waiting.add(entry);
        tickBy(dueAtNanos);
    }

    private void tickBy(long momentNanos) {
        if (started && momentNanos < tickAtNanos) {
            tickAtNanos = momentNanos;
            timer.runAfter(momentNanos - clock.nowNanos(), () -> tick(momentNanos));
        }
    }

    private void tick(long plannedAtNanos) {
        synchronized (this) {
            if (plannedAtNanos != tickAtNanos) {
                // An earlier tick has taken this one's place.
                return;
            }
            tickAtNanos = NEVER;
            long now = clock.nowNanos();
            while (!waiting.isEmpty() && waiting.first().dueAtNanos <= now) {
                Entry due = waiting.first();
                waiting.remove(due);
                if (due.outcome == Outcome.SUCCEEDED) {
                    work.add(() -> run(due), due.tookNanos);
                } else {
                    work.addDoubtful(() -> run(due));
                }
            }
            // The next round is planned here, so that the jobs need not wake the timer when they finish.
            tickBy(Math.min(rounds.nextAfter(now), waiting.isEmpty() ? NEVER : waiting.first().dueAtNanos));
        }
        work.dispatch();
    }

    private void run(Entry entry) {
        long startedAtNanos = clock.nowNanos();
        boolean succeeded = false;
        try {
            succeeded = !entry.removed && entry.job.attempt();
        } finally {
            finish(entry, startedAtNanos, succeeded);
        }
    }

    private synchronized void finish(Entry entry, long startedAtNanos, boolean succeeded) {
        long now = clock.nowNanos();
        entry.startedAtNanos = startedAtNanos;
        entry.tookNanos = now - startedAtNanos;
        entry.outcome = succeeded ? Outcome.SUCCEEDED : Outcome.FAILED;
        if (!entry.removed) {
            waitUntil(succeeded ? rounds.nextAfter(now) : Math.max(now, retryAtNanos(entry)), entry);
        }
    }
}
