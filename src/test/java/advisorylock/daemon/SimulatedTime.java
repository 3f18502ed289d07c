package advisorylock.daemon;

import advisorylock.lock.Clock;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;

/** A clock, a timer and threads under a test's control. One thread runs at a time, so every run is the same. */
final class SimulatedTime implements Clock, Scheduler.Timer, Executor, AutoCloseable {
    private record Event(long atNanos, long order, Runnable action) {}

    int threadLimit = Integer.MAX_VALUE;
    int timersRun;
    int threadsStarted;
    int mostThreads;

    private final Queue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::atNanos).thenComparingLong(Event::order));
    private final ExecutorService realThreads = Executors.newCachedThreadPool();
    private final Semaphore testsTurn = new Semaphore(0);
    private long nowNanos;
    private long planned;
    private int threads;
    private boolean closed;

    @Override
    public long nowNanos() {
        return nowNanos;
    }

    @Override
    public void runAfter(long delayNanos, Runnable task) {
        plan(delayNanos, () -> {
            timersRun++;
            if (!closed) {
                task.run();
            }
        });
    }

    @Override
    public void execute(Runnable task) {
        if (threads >= threadLimit) {
            throw new RejectedExecutionException();
        }
        threadsStarted++;
        mostThreads = Math.max(mostThreads, ++threads);
        planHandOver(
                0,
                () -> realThreads.execute(() -> {
                    try {
                        task.run();
                    } finally {
                        threads--;
                        testsTurn.release();
                    }
                }));
    }

    /** For the tasks of {@link #execute}. */
    void sleep(long nanos) {
        Semaphore myTurn = new Semaphore(0);
        planHandOver(nanos, myTurn::release);
        testsTurn.release();
        myTurn.acquireUninterruptibly();
    }

    void advance(long nanos) {
        long end = nowNanos + nanos;
        while (!events.isEmpty() && events.peek().atNanos <= end) {
            Event event = events.remove();
            nowNanos = event.atNanos;
            event.action.run();
        }
        nowNanos = end;
    }

    private void planHandOver(long delayNanos, Runnable wakeThread) {
        plan(delayNanos, () -> {
            wakeThread.run();
            testsTurn.acquireUninterruptibly();
        });
    }

    private void plan(long delayNanos, Runnable action) {
        events.add(new Event(nowNanos + Math.max(0, delayNanos), planned++, action));
    }

    /** Lets the sleeping threads finish, with the timer off. */
    @Override
    public void close() {
        closed = true;
        while (threads > 0) {
            advance(events.element().atNanos - nowNanos);
        }
        realThreads.shutdown();
    }
}
