package advisorylock.daemon;

import advisorylock.config.Endpoint;
import advisorylock.lock.Engine;
import advisorylock.source.EngineDriver;
import advisorylock.source.MemberSampler;
import advisorylock.source.SystemClock;
import advisorylock.source.mysql.MysqlDriver;
import advisorylock.source.postgres.PostgresDriver;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The exporter's threads. None keeps the process alive. */
final class Threads {

    /** Longer than the default interval, so that the threads which each round needs stay. */
    private static final long IDLE_SECONDS = 15;

    /** For timers alone: nothing that runs here waits for a database. */
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, named("timer"));

    /** Grows as far as it must, so that a frozen member or a stalled client holds up only its own thread. */
    private final ExecutorService workers = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), named("worker"));

    Threads() {
        timer.setRemoveOnCancelPolicy(true);
    }

    ScheduledExecutorService timer() {
        return timer;
    }

    Executor workers() {
        return workers;
    }

    /** Runs a task on a worker. */
    Future<?> after(long nanos, Runnable task) {
        return timer.schedule(() -> workers.execute(task), nanos, TimeUnit.NANOSECONDS);
    }

    /** Runs a task on a worker. */
    void later(long nanos, Runnable task) {
        Future<?> unused = after(nanos, task);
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

    MemberSampler newSource(Endpoint endpoint) {
        EngineDriver dialect = endpoint.engine() == Engine.POSTGRESQL ? new PostgresDriver() : new MysqlDriver();
        return new MemberSampler(endpoint, dialect, SystemClock.INSTANCE, timer, workers);
    }
}
