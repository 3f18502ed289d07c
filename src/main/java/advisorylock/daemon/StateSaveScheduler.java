package advisorylock.daemon;

import static advisorylock.daemon.Log.LOG;

import advisorylock.lock.Clock;
import advisorylock.report.TrackerState;
import advisorylock.storage.StateFile;
import advisorylock.storage.StateSaver;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Saves the state on a thread of its own, so that a slow disk delays nothing else. */
final class StateSaveScheduler {
    /** The first save comes soon, to find out whether the directory can be written. */
    private static final Duration FIRST_DELAY = Duration.ofSeconds(1);

    private interface Save {
        void run(Destination to) throws IOException;
    }

    private record Destination(StateFile file, StateSaver saver, Duration interval) {}

    private final Supplier<TrackerState> state;
    private final Clock clock;
    private final ScheduledExecutorService thread;
    private volatile Destination destination;
    private volatile boolean lastSaveSuccessful = true;
    private @Nullable Future<?> periodicSave;

    /** The executor has one thread. The interval is that of sampling. */
    StateSaveScheduler(
            Supplier<TrackerState> state,
            Clock clock,
            ScheduledExecutorService thread,
            StateFile file,
            Duration interval) {
        this.state = state;
        this.clock = clock;
        this.thread = thread;
        this.destination = new Destination(file, new StateSaver(file), interval);
    }

    /** From now on, looks for a change that is worth saving in every second interval. */
    synchronized void start() {
        stop();
        long intervalNanos = destination.interval.toNanos();
        Runnable save = () -> attempt(to -> to.saver.saveIfNeeded(state.get(), clock.nowNanos(), intervalNanos));
        periodicSave = thread.scheduleWithFixedDelay(
                Threads.loggingBugs(save), FIRST_DELAY.toNanos(), 2 * intervalNanos, TimeUnit.NANOSECONDS);
    }

    private synchronized void stop() {
        if (periodicSave != null) {
            periodicSave.cancel(false);
        }
    }

    /** After a reload. */
    synchronized void configure(StateFile file, Duration interval) {
        if (!file.path().equals(destination.file.path()) || !interval.equals(destination.interval)) {
            destination = new Destination(file, new StateSaver(file), interval);
            start();
        }
    }

    /** Saves even if nothing has changed, since the next start needs to know when each hold was last seen. */
    CompletableFuture<Void> saveForTheLastTime() {
        stop();
        return CompletableFuture.runAsync(Threads.loggingBugs(() -> attempt(to -> to.file.save(state.get()))), thread);
    }

    boolean lastSaveSuccessful() {
        return lastSaveSuccessful;
    }

    private void attempt(Save save) {
        Destination to = destination;
        try {
            save.run(to);
            if (!lastSaveSuccessful) {
                LOG.with("file", to.file.path()).info("the state can be saved again");
            }
            lastSaveSuccessful = true;
        } catch (IOException | RuntimeException e) {
            if (lastSaveSuccessful) {
                LOG.with("file", to.file.path())
                        .with("error", describe(e))
                        .with("remedy", "Set --storage.path to a directory that the exporter can write to.")
                        .warn("the state cannot be saved, so a restart may reset ages and history");
            }
            lastSaveSuccessful = false;
        }
    }

    /** Some of the JDK's messages are only a file's name, and that of an unchecked exception could quote anything. */
    static String describe(Exception e) {
        if (e instanceof AccessDeniedException) {
            return e.getMessage() + ": permission denied";
        }
        if (e instanceof FileAlreadyExistsException) {
            return e.getMessage() + ": it is not a directory";
        }
        return e instanceof IOException
                ? String.valueOf(e.getMessage())
                : e.getClass().getName();
    }
}
