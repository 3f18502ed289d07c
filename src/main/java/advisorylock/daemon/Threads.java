package advisorylock.daemon;

import static java.util.concurrent.TimeUnit.SECONDS;

import advisorylock.config.Endpoint;
import advisorylock.lock.Engine;
import advisorylock.source.EngineDriver;
import advisorylock.source.MemberSampler;
import advisorylock.source.SystemClock;
import advisorylock.source.mysql.MysqlDriver;
import advisorylock.source.postgres.PostgresDriver;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Makes the exporter's threads, and ends them. None keeps the process alive. */
final class Threads implements AutoCloseable {
    /** Longer than the longest gap at the default interval, so that the threads which each round needs stay. */
    private static final long IDLE_SECONDS = 25;

    private static final long SCARCE_IDLE_MILLIS = 100;
    private static final int MOST_SIDE_BY_SIDE = 256;

    private final Queue<ExecutorService> executors = new ConcurrentLinkedQueue<>();
    private final ScheduledExecutorService timer = newSingle("timer");
    private final Executor workers = newPool("worker", 0);

    /** For timeouts and the scheduler's tick. Nothing that runs here may block. */
    ScheduledExecutorService timer() {
        return timer;
    }

    /** For work that may hang, such as looking up a host name. */
    Executor workers() {
        return workers;
    }

    /** Returns when all are done. An item for which there is no thread is done on the caller's. */
    <T> void sideBySide(Collection<T> items, Consumer<T> work) {
        Semaphore slots = new Semaphore(MOST_SIDE_BY_SIDE);
        List<CompletableFuture<?>> started = new ArrayList<>();
        for (T item : items) {
            slots.acquireUninterruptibly();
            try {
                started.add(CompletableFuture.runAsync(() -> work.accept(item), workers)
                        .whenComplete((done, fault) -> slots.release()));
            } catch (RejectedExecutionException e) {
                work.accept(item);
                slots.release();
            }
        }
        started.forEach(CompletableFuture::join);
    }

    /** Runs a task on the timer. */
    void runAfter(long delayNanos, Runnable task) {
        Future<?> unused = timer.schedule(loggingBugs(task), delayNanos, TimeUnit.NANOSECONDS);
    }

    /** An executor whose one thread starts now, so that it works even if the system refuses threads later. */
    ScheduledExecutorService newSingle(String name) {
        ScheduledThreadPoolExecutor executor =
                new ScheduledThreadPoolExecutor(1, named(name), new ThreadPoolExecutor.DiscardPolicy());
        executor.setRemoveOnCancelPolicy(true);
        executor.prestartCoreThread();
        executors.add(executor);
        return executor;
    }

    /**
     * A pool that gives each task a thread at once, or throws {@link RejectedExecutionException}. Its users bound the
     * number of tasks. The reserved threads start now and stay.
     */
    Executor newPool(String name, int reservedThreads) {
        var pool = new ThreadPoolExecutor(
                reservedThreads, Integer.MAX_VALUE, IDLE_SECONDS, SECONDS, new SynchronousQueue<>(), named(name));
        pool.prestartAllCoreThreads();
        executors.add(pool);
        return task -> {
            try {
                pool.execute(task);
            } catch (OutOfMemoryError e) {
                // Threads are scarce here, and a login needs one, so idle ones are given back from now on.
                pool.setKeepAliveTime(SCARCE_IDLE_MILLIS, TimeUnit.MILLISECONDS);
                throw new RejectedExecutionException("the operating system refused a new thread", e);
            }
        };
    }

    /** A scheduled executor would hide the exception, and stop repeating the task. */
    static Runnable loggingBugs(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                Log.bug(e);
            }
        };
    }

    private static ThreadFactory named(String name) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            thread.setUncaughtExceptionHandler((failed, fault) -> Log.bug(fault));
            return thread;
        };
    }

    MemberSampler newSampler(Endpoint endpoint) {
        EngineDriver driver = endpoint.engine() == Engine.POSTGRESQL ? new PostgresDriver() : new MysqlDriver();
        return new MemberSampler(endpoint, driver, SystemClock.INSTANCE, timer, workers);
    }

    @Override
    public void close() {
        executors.forEach(ExecutorService::shutdownNow);
    }
}
