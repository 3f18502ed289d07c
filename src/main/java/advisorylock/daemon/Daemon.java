package advisorylock.daemon;

import advisorylock.config.Address;
import advisorylock.config.BadValue;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.lock.Clock;
import advisorylock.metrics.ExporterStatus;
import advisorylock.source.SystemClock;
import advisorylock.track.SamplingRounds;
import advisorylock.web.Access;
import advisorylock.web.WebServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The running exporter. It connects the parts, starts them in order, and stops them. */
public final class Daemon implements AutoCloseable {
    private static final Duration SHUTDOWN_PATIENCE = Duration.ofSeconds(2);

    private final String version;
    private final Reloader reloader;
    private final WebServer web;
    private final Threads threads;
    private final ScheduledExecutorService filePoller;
    private final Scheduler scheduler;
    private final Fleet fleet;

    /** Guarded by the reloader, so that old credentials never overwrite those of a reload. */
    private List<String> credentialErrors = List.of();

    /** Takes the web port, and fails if it cannot. A storage directory, if given, overrides the configuration's. */
    public Daemon(SettingsLoader loader, String version, @Nullable Path storageDirectory) throws InvalidConfiguration {
        this.version = version;
        reloader = new Reloader(loader);
        Settings settings = reloader.settings();
        Clock clock = SystemClock.INSTANCE;
        web = listen(settings);
        threads = new Threads();
        filePoller = threads.newSingle("files");
        SamplingRounds rounds = new SamplingRounds(
                ThreadLocalRandom.current().nextLong(),
                settings.sampling().interval().toNanos());
        scheduler = new Scheduler(clock, threads::runAfter, threads.newPool("sampler", 1), rounds);
        fleet = new Fleet(settings, clock, scheduler, threads);
    }

    private static WebServer listen(Settings settings) throws InvalidConfiguration {
        Address address = settings.web().listenAddress();
        try {
            return new WebServer(address, readAccess(settings, null));
        } catch (IOException e) {
            throw new InvalidConfiguration(List.of(
                    "cannot listen on " + address + " (" + e.getMessage() + "); choose another --web.listen-address"));
        }
    }

    private static Access readAccess(Settings settings, @Nullable Access previous) throws InvalidConfiguration {
        try {
            return Access.read(settings.web(), previous);
        } catch (BadValue e) {
            throw new InvalidConfiguration(List.of("web: " + e.getMessage()));
        }
    }

    public void start() {
        // The first samples are taken while the web port starts.
        scheduler.start();
        web.start(fleet, this::status, threads.newPool("web", 2), threads.timer(), Log::bug);
        Log.info(
                "listening",
                "address",
                address(),
                "tls",
                reloader.settings().web().tls() != null,
                "version",
                version);
        reloader.logSettings("configuration loaded");
        pollFilesAfter(Reloader.POLL_PERIOD);
    }

    /** With the port that was picked, if the configured one is 0. */
    public Address address() {
        return web.address();
    }

    private ExporterStatus status() {
        Reloader.Status reload = reloader.status();
        return new ExporterStatus(version, reload.lastReloadSuccessful(), reload.loadedAt(), true);
    }

    /** A configuration that is refused leaves the running one as it is. */
    public void reload() {
        reloader.reload(this::apply);
    }

    private void apply(Settings next) throws InvalidConfiguration {
        web.use(readAccess(next, web.access()));
        fleet.configure(next);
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
                    Log.error(
                            "the web port keeps its last good certificate and token",
                            "error",
                            e.errors().get(0));
                }
                credentialErrors = e.errors();
            }
        }
    }

    /** Returns within a few seconds, even if a server or a client is frozen. */
    @Override
    public void close() {
        Log.info("stopping");
        CompletableFuture.allOf(CompletableFuture.runAsync(web::close, scheduler::runOnce), fleet.close())
                .exceptionally(fault -> null)
                .completeOnTimeout(null, SHUTDOWN_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        threads.close();
    }
}
