package advisorylock.daemon;

import advisorylock.lock.Clock;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on as few threads as will do. One thread takes them in turn. While tasks are still queued, each check adds
 * a thread, and two more for each thread that has got stuck, so even hundreds of frozen members are soon passed.
 */
final class ElasticWorkQueue {
    static final int MAX_THREADS = 1024;

    /** The other threads are kept for the members that were healthy in the last round. */
    static final int MAX_DOUBTFUL_THREADS = 512;

    private static final long CHECK_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long STUCK_AFTER_NANOS = CHECK_PERIOD_NANOS / 2;
    private static final long PAUSE_AFTER_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Task(Runnable action, long expectedNanos, boolean doubtful) {}

    private final Clock clock;
    private final Scheduler.Timer timer;
    private final Executor pool;
    private final Queue<Task> quickestFirst = new PriorityQueue<>(Comparator.comparingLong(task -> task.expectedNanos));
    private final Queue<Task> doubtful = new ArrayDeque<>();

    /** The running tasks that no check has counted as stuck yet, and when they started. */
    private final IdentityHashMap<Task, Long> watched = new IdentityHashMap<>();

    private int threads;
    private int threadsWithoutTask;
    private int doubtfulRunning;
    private boolean checkPlanned;

    ElasticWorkQueue(Clock clock, Scheduler.Timer timer, Executor pool) {
        this.clock = clock;
        this.timer = timer;
        this.pool = pool;
    }

    /** The task waits for the next {@link #dispatch}. Those that are expected to be quick go first. */
    synchronized void add(Runnable action, long expectedNanos) {
        quickestFirst.add(new Task(action, expectedNanos, false));
    }

    /** For a task that may well hang. It comes after all others. */
    synchronized void addDoubtful(Runnable action) {
        doubtful.add(new Task(action, 0, true));
    }

    /** For a task outside the rounds. It goes by the checks, so that a burst of them does not take a thread each. */
    synchronized void addChore(Runnable action) {
        add(action, Long.MAX_VALUE);
        planCheck(0);
    }

    void dispatch() {
        addThreads(1);
    }

    private void check() {
        int stuck;
        synchronized (this) {
            checkPlanned = false;
            stuck = stopWatchingBefore(clock.nowNanos() - STUCK_AFTER_NANOS);
        }
        addThreads(1 + 2 * stuck);
    }

    private int stopWatchingBefore(long momentNanos) {
        int before = watched.size();
        watched.values().removeIf(startedAtNanos -> startedAtNanos <= momentNanos);
        return before - watched.size();
    }

    private void addThreads(int most) {
        for (int i = 0; i < most && reserveThread(); i++) {
            try {
                pool.execute(this::drain);
            } catch (RejectedExecutionException e) {
                // The tasks stay queued for the threads that there are, or for the next check.
                releaseThread();
                planCheck(PAUSE_AFTER_REFUSAL_NANOS);
                return;
            }
        }
        planCheck(CHECK_PERIOD_NANOS);
    }

    private synchronized boolean reserveThread() {
        if (!needsThread()) {
            return false;
        }
        threads++;
        threadsWithoutTask++;
        return true;
    }

    private synchronized void releaseThread() {
        threads--;
        threadsWithoutTask--;
    }

    private boolean needsThread() {
        int startable = quickestFirst.size() + Math.min(doubtful.size(), MAX_DOUBTFUL_THREADS - doubtfulRunning);
        return threads < MAX_THREADS && startable > threadsWithoutTask;
    }

    private synchronized void planCheck(long delayNanos) {
        if (!checkPlanned && needsThread()) {
            checkPlanned = true;
            // What was stuck before this backlog began is not in its way.
            stopWatchingBefore(clock.nowNanos() - CHECK_PERIOD_NANOS);
            timer.runAfter(delayNanos, this::check);
        }
    }

    private void drain() {
        for (Task task = next(null); task != null; task = next(task)) {
            Threads.loggingBugs(task.action).run();
        }
    }

    /** Null if there is nothing to do, in which case the calling thread no longer counts. */
    private synchronized @Nullable Task next(@Nullable Task finished) {
        if (finished == null) {
            threadsWithoutTask--;
        } else {
            watched.remove(finished);
            doubtfulRunning -= finished.doubtful ? 1 : 0;
        }
        Task task = quickestFirst.isEmpty() && doubtfulRunning < MAX_DOUBTFUL_THREADS
                ? doubtful.poll()
                : quickestFirst.poll();
        if (task == null) {
            threads--;
            return null;
        }
        watched.put(task, clock.nowNanos());
        doubtfulRunning += task.doubtful ? 1 : 0;
        return task;
    }
}
