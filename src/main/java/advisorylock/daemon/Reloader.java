package advisorylock.daemon;

import static advisorylock.daemon.Log.LOG;

import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Loads the configuration again, on request or when its files change. A refused one leaves the last good one running. */
final class Reloader {
    static final Duration POLL_PERIOD = Duration.ofSeconds(5);

    /** A changed file is loaded once it has stayed the same for this long, since it may be half written. */
    private static final Duration SETTLING_TIME = Duration.ofSeconds(2);

    /** A refused file may be waiting for another, such as a Secret that is mounted a moment later. */
    private static final int POLLS_BETWEEN_RETRIES = 2;

    /** Puts a configuration into effect, or throws and changes nothing. */
    interface Target {
        void apply(Settings next) throws InvalidConfiguration;
    }

    /** {@code loadedAt} is when the running configuration was loaded. */
    record Status(boolean lastReloadSuccessful, Instant loadedAt) {}

    private final SettingsLoader loader;
    private final Map<Path, FileWatch> watches = new HashMap<>();
    private volatile Settings settings;
    private volatile Status status;
    private List<String> errors = List.of();
    private int pollsSinceLoad;

    /** Loads the first configuration. */
    Reloader(SettingsLoader loader) throws InvalidConfiguration {
        this.loader = loader;
        loader.file().ifPresent(file -> watches.put(file, new FileWatch(file)));
        Instant startedAt = Instant.now();
        settings = loader.load();
        watchUrlFiles(startedAt);
        status = new Status(true, Instant.now());
    }

    Settings settings() {
        return settings;
    }

    Status status() {
        return status;
    }

    /** Logs its errors even if they are the same as last time. */
    synchronized void reload(Target target) {
        errors = List.of();
        load(target);
    }

    /** Looks at the files, and reloads if need be. Returns how long to wait before the next look. */
    synchronized Duration poll(Target target) {
        watches.values().forEach(FileWatch::look);
        if (watches.values().stream().anyMatch(FileWatch::isSettling)) {
            return SETTLING_TIME;
        }
        if (watches.values().stream().anyMatch(FileWatch::hasChanged)) {
            reload(target);
        } else if (!errors.isEmpty() && ++pollsSinceLoad >= POLLS_BETWEEN_RETRIES) {
            load(target);
        }
        return POLL_PERIOD;
    }

    private void load(Target target) {
        pollsSinceLoad = 0;
        watches.values().forEach(FileWatch::accept);
        Instant startedAt = Instant.now();
        try {
            Settings next = loader.load();
            if (!next.web().listenAddress().equals(settings.web().listenAddress())
                    || (next.web().tls() == null) != (settings.web().tls() == null)) {
                throw new InvalidConfiguration(
                        "changing web.listen-address, or turning web.tls on or off, needs a restart");
            }
            target.apply(next);
            settings = next;
            watchUrlFiles(startedAt);
            errors = List.of();
            status = new Status(true, Instant.now());
            logSettings("configuration reloaded");
        } catch (InvalidConfiguration e) {
            refuse(e.errors());
        } catch (RuntimeException e) {
            Log.bug(e);
            refuse(List.of("the file could not be loaded because of an internal error"));
        }
    }

    private void watchUrlFiles(Instant readAfter) {
        Set<Path> wanted = new HashSet<>(settings.urlFiles());
        loader.file().ifPresent(wanted::add);
        watches.keySet().retainAll(wanted);
        wanted.forEach(file -> watches.computeIfAbsent(file, absent -> FileWatch.ofFileReadAfter(file, readAfter)));
    }

    private void refuse(List<String> newErrors) {
        status = new Status(false, status.loadedAt());
        if (!newErrors.equals(errors)) {
            newErrors.forEach(error ->
                    LOG.with("error", error).error("reload refused; the last good configuration keeps running"));
        }
        errors = newErrors;
    }

    void logSettings(String message) {
        Settings loaded = settings;
        LOG.with("clusters", loaded.clusters().size())
                .with("members", loaded.memberCount())
                .with("rules", loaded.ruleCount())
                .info(message);
        loaded.warnings().forEach(warning -> LOG.with("warning", warning).warn("the configuration needs a look"));
    }
}
