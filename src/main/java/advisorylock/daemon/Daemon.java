package advisorylock.daemon;

import static advisorylock.daemon.Log.LOG;
import static java.util.Objects.requireNonNullElse;

import advisorylock.config.Address;
import advisorylock.config.BadValue;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.lock.Clock;
import advisorylock.metrics.ExporterStatus;
import advisorylock.metrics.MetricsCollector;
import advisorylock.report.TrackerState;
import advisorylock.source.SystemClock;
import advisorylock.source.postgres.PostgresDriver;
import advisorylock.storage.StateFile;
import advisorylock.track.SamplingRounds;
import advisorylock.web.Access;
import advisorylock.web.WebServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The running exporter. It connects the parts, starts them in order, and stops them. */
public final class Daemon implements AutoCloseable {
    private static final Duration SHUTDOWN_PATIENCE = Duration.ofSeconds(3);

    private final String version;
    private final @Nullable Path storageDirectory;
    private final Reloader reloader;
    private final WebServer web;
    private final Threads threads;
    private final ScheduledExecutorService filePoller;
    private final Scheduler scheduler;
    private final Fleet fleet;
    private final StateSaveScheduler saves;

    /** Guarded by the reloader, so that old credentials never overwrite those of a reload. */
    private List<String> credentialErrors = List.of();

    /** Takes the web port, and fails if it cannot. A storage directory, if given, overrides the configuration's. */
    public Daemon(SettingsLoader loader, String version, @Nullable Path storageDirectory) throws InvalidConfiguration {
        this.version = version;
        this.storageDirectory = storageDirectory;
        reloader = new Reloader(loader);
        Settings settings = reloader.settings();
        Clock clock = SystemClock.INSTANCE;
        threads = new Threads();
        // The port is still closed, so the exporter neither waits for its own answer nor looks ready.
        List<TrackerState> remembered = new StateRecovery(settings, threads).gather(stateFile(settings), clock);
        try {
            web = listen(settings);
        } catch (InvalidConfiguration e) {
            threads.close();
            throw e;
        }
        filePoller = threads.newSingle("files");
        Duration interval = settings.sampling().interval();
        var rounds = new SamplingRounds(new Random().nextLong(), interval.toNanos());
        scheduler = new Scheduler(clock, threads::runAfter, threads.newPool("sampler", 1), rounds);
        fleet = new Fleet(settings, clock, scheduler, threads);
        fleet.configure(settings);
        fleet.restore(remembered);

        saves = new StateSaveScheduler(
                fleet.tracker()::save, clock, threads.newSingle("saver"), stateFile(settings), interval);
    }

    private StateFile stateFile(Settings settings) {
        Path chosen =
                storageDirectory != null ? storageDirectory : settings.storage().directory();
        int port = settings.web().listenAddress().port();
        return new StateFile(chosen != null ? chosen : StateFile.defaultDirectory(System.getenv(), port));
    }

    private static WebServer listen(Settings settings) throws InvalidConfiguration {
        Address address = settings.web().listenAddress();
        try {
            return new WebServer(address, readAccess(settings, null));
        } catch (IOException e) {
            throw new InvalidConfiguration(
                    "cannot listen on " + address + " (" + e.getMessage() + "); choose another --web.listen-address");
        }
    }

    private static Access readAccess(Settings settings, @Nullable Access previous) throws InvalidConfiguration {
        try {
            return Access.read(settings.web(), previous);
        } catch (BadValue e) {
            throw new InvalidConfiguration("web: " + e.getMessage());
        }
    }

    public void start() {
        // These take their threads first, since stalled members may use up all that the system allows.
        web.start(
                new MetricsCollector(fleet::report, this::status),
                fleet.tracker(),
                threads.newPool("web", 2),
                threads.timer(),
                Log::bug);
        PostgresDriver.startDriverThread();
        scheduler.start();
        LOG.with("address", address())
                .with("tls", reloader.settings().web().tls() != null)
                .with("version", version)
                .info("listening");
        reloader.logSettings("configuration loaded");
        saves.start();
        pollFilesAfter(Reloader.POLL_PERIOD);
    }

    /** With the port that was picked, if the configured one is 0. */
    public Address address() {
        return web.address();
    }

    private ExporterStatus status() {
        Reloader.Status reload = reloader.status();
        return new ExporterStatus(
                version, reload.lastReloadSuccessful(), reload.loadedAt(), saves.lastSaveSuccessful());
    }

    /** A configuration that is refused leaves the running one as it is. */
    public void reload() {
        reloader.reload(this::apply);
    }

    private void apply(Settings next) throws InvalidConfiguration {
        Access access = readAccess(next, web.access());
        fleet.configure(next);
        web.use(access);
        saves.configure(stateFile(next), next.sampling().interval());
    }

    private void pollFilesAfter(Duration delay) {
        Future<?> unused =
                filePoller.schedule(Threads.loggingBugs(this::pollFiles), delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    private void pollFiles() {
        Duration delay = Reloader.POLL_PERIOD;
        try {
            delay = reloader.poll(this::apply);
            rereadWebCredentials();
        } finally {
            pollFilesAfter(delay);
        }
    }

    private void rereadWebCredentials() {
        synchronized (reloader) {
            try {
                web.use(readAccess(reloader.settings(), web.access()));
                credentialErrors = List.of();
            } catch (InvalidConfiguration e) {
                if (!e.errors().equals(credentialErrors)) {
                    LOG.with("error", e.errors().get(0))
                            .error("the web port keeps its last good certificate and token");
                }
                credentialErrors = e.errors();
            }
        }
    }

    /** Returns within a few seconds, even if a server, a client or the disk is frozen. */
    @Override
    public void close() {
        LOG.info("stopping");
        CompletableFuture<Void> finished = CompletableFuture.allOf(
                CompletableFuture.runAsync(web::close, scheduler::runOnce), fleet.close(), saves.saveForTheLastTime());
        try (threads) {
            finished.get(SHUTDOWN_PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            LOG.warn("stopped without waiting any longer for a server, a client or the disk");
        } catch (ExecutionException e) {
            Log.bug(requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
