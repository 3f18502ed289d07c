package advisorylock.daemon;

import advisorylock.config.BadValue;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.metrics.ExporterStatus;
import advisorylock.web.Access;
import advisorylock.web.Exposition;
import advisorylock.web.WebServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The running exporter: its members, its web port, and the reloading of both. */
public final class Daemon implements AutoCloseable {
    private static final long WATCH_PERIOD = TimeUnit.SECONDS.toNanos(3);

    /** A refused file may be waiting for another, such as a Secret that is mounted a moment later. */
    private static final int WATCHES_BETWEEN_RETRIES = 3;

    private static final Duration SHUTDOWN_PATIENCE = Duration.ofSeconds(2);

    private final SettingsLoader loader;
    private final Optional<FileWatch> configFile;
    private final Threads threads = new Threads();
    private final Fleet fleet;
    private final WebServer web;
    private volatile @Nullable Publisher publisher;
    private volatile ExporterStatus status;

    // Guarded by this.
    private Settings settings;
    private List<String> refusal = List.of();
    private String accessError = "";
    private int watches;

    /** Takes the web port, and fails if it cannot. */
    public Daemon(SettingsLoader loader, String version, @Nullable Path storageDirectory) throws InvalidConfiguration {
        this.loader = loader;
        configFile = loader.file().map(FileWatch::new);
        settings = loader.load();
        fleet = new Fleet(settings, threads, this::changed);
        status = new ExporterStatus(version, true, Instant.now(), true);
        try {
            web = new WebServer(settings.web().listenAddress(), access(settings, null));
        } catch (IOException e) {
            throw new InvalidConfiguration(
                    List.of("cannot listen on " + settings.web().listenAddress() + " (" + e.getMessage()
                            + "); choose another --web.listen-address"));
        }
    }

    public synchronized void start() {
        // The first samples are taken while the rest starts.
        fleet.follow(settings);
        Exposition exposition = new Exposition();
        Publisher content = new Publisher(fleet, () -> status, exposition, threads);
        publisher = content;
        web.start(content, exposition, threads.workers(), threads.timer(), Log::bug);
        Log.info(
                "listening",
                "address",
                web.address(),
                "tls",
                settings.web().tls() != null,
                "version",
                status.version());
        logLoaded("configuration loaded");
        threads.later(WATCH_PERIOD, this::watch);
    }

    private void changed() {
        Publisher content = publisher;
        if (content != null) {
            content.changed();
        }
    }

    /** A configuration that is refused leaves the running one as it is. */
    public synchronized void reload() {
        refusal = List.of();
        configFile.ifPresent(FileWatch::accept);
        tryToReload();
    }

    private void tryToReload() {
        try {
            Settings next = loader.load();
            if (!next.web().listenAddress().equals(settings.web().listenAddress())
                    || (next.web().tls() == null) != (settings.web().tls() == null)) {
                throw new InvalidConfiguration(
                        List.of("changing web.listen-address, or turning web.tls on or off, needs a restart"));
            }
            web.use(access(next, web.access()));
            settings = next;
            fleet.follow(next);
            refusal = List.of();
            status = new ExporterStatus(status.version(), true, Instant.now(), true);
            logLoaded("configuration reloaded");
        } catch (InvalidConfiguration e) {
            refuse(e.errors());
        } catch (RuntimeException e) {
            Log.bug(e);
            refuse(List.of("the file could not be loaded because of an internal error"));
        }
        changed();
    }

    private void refuse(List<String> errors) {
        if (!errors.equals(refusal)) {
            errors.forEach(
                    error -> Log.error("reload refused; the last good configuration keeps running", "error", error));
        }
        refusal = errors;
        status = new ExporterStatus(status.version(), false, status.loadedAt(), true);
    }

    private static Access access(Settings from, @Nullable Access previous) throws InvalidConfiguration {
        try {
            return Access.read(from.web(), previous);
        } catch (BadValue e) {
            throw new InvalidConfiguration(List.of("web: " + e.getMessage()));
        }
    }

    private void logLoaded(String message) {
        Log.info(
                message,
                "clusters",
                settings.clusters().size(),
                "members",
                settings.memberCount(),
                "rules",
                settings.ruleCount());
        if (settings.clusters().isEmpty()) {
            Log.warn("the list of clusters is empty, so nothing is sampled");
        }
    }

    private synchronized void watch() {
        try {
            if (configFile.map(FileWatch::hasSettledAfterChange).orElse(false)) {
                reload();
            } else if (!refusal.isEmpty()
                    && !configFile.map(FileWatch::isChanging).orElse(false)
                    && ++watches % WATCHES_BETWEEN_RETRIES == 0) {
                tryToReload();
            }
            rotateWebCredentials();
        } finally {
            threads.later(WATCH_PERIOD, this::watch);
        }
    }

    private void rotateWebCredentials() {
        try {
            web.use(access(settings, web.access()));
            accessError = "";
        } catch (InvalidConfiguration e) {
            if (!e.errors().get(0).equals(accessError)) {
                accessError = e.errors().get(0);
                Log.error("the web port keeps its last good certificate and token", "error", accessError);
            }
        }
    }

    @Override
    public void close() {
        Log.info("stopping");
        threads.workers().execute(web::close);
        fleet.close(SHUTDOWN_PATIENCE);
    }
}
