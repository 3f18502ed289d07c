package advisorylock.config;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads the configuration, from a file or the environment. Start-up, reload and the commands all come through here. */
public final class SettingsLoader {
    public static final String URL_VARIABLE = "DATA_SOURCE_NAME";

    private static final String URI_VARIABLE = "DATA_SOURCE_URI";

    /** postgres_exporter's other variables, and their settings. Each has a form with _FILE, which comes first. */
    private static final List<Map.Entry<String, String>> PARTS = List.of(
            Map.entry(URI_VARIABLE, "url"),
            Map.entry("DATA_SOURCE_USER", "user"),
            Map.entry("DATA_SOURCE_PASS", "password"));

    private final @Nullable Path file;
    private final Map<String, String> environment;
    private final @Nullable Address listenAddress;
    private volatile boolean hasLoaded;

    /** A listen address, if given, overrides the file's. */
    public SettingsLoader(@Nullable Path file, Map<String, String> environment, @Nullable Address listenAddress) {
        this.file = file;
        this.environment = environment;
        this.listenAddress = listenAddress;
    }

    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /**
     * The first load gives the same verdict on every machine. A later one is a running daemon's reload, and also refuses
     * a file that is too large for this heap, since running out of memory would end the daemon.
     */
    public Settings load() throws InvalidConfiguration {
        long heapBytes = hasLoaded ? Runtime.getRuntime().maxMemory() : Long.MAX_VALUE;
        Settings settings = file == null ? fromEnvironment() : fromFile(file, heapBytes);
        hasLoaded = true;
        return settings;
    }

    private Settings fromFile(Path path, long heapBytes) throws InvalidConfiguration {
        if (ConnectionString.looksLikeOne(path.toString())) {
            throw new InvalidConfiguration(
                    "--config.file takes the path of a file; a database's URL goes in " + URL_VARIABLE);
        }
        String text;
        try {
            text = TextFile.read(path);
        } catch (BadValue e) {
            throw new InvalidConfiguration(e.messages());
        }
        Path directory = requireNonNullElse(path.toAbsolutePath().getParent(), path);
        ConfigFile config = new ConfigFile(path.toString(), directory, text, environment, heapBytes);
        warnOfUnusedVariables(config, "a configuration file is given");
        return new SettingsReader(config, "").read(listenAddress);
    }

    private Settings fromEnvironment() throws InvalidConfiguration {
        String source = Stream.of(URL_VARIABLE, URI_VARIABLE + "_FILE", URI_VARIABLE)
                .filter(this::isSet)
                .findFirst()
                .orElseThrow(
                        () -> new InvalidConfiguration("no database is configured: pass --config.file=FILE, or set "
                                + URL_VARIABLE + " to a URL such as postgresql://user:password@host:5432/postgres"));
        boolean inParts = !source.equals(URL_VARIABLE);
        StringBuilder cluster = new StringBuilder(inParts ? "" : ", url = ${" + URL_VARIABLE + "}");
        for (Map.Entry<String, String> part : inParts ? PARTS : List.<Map.Entry<String, String>>of()) {
            if (isSet(part.getKey() + "_FILE")) {
                cluster.append(", %s-file = ${%s_FILE}".formatted(part.getValue(), part.getKey()));
            } else if (isSet(part.getKey())) {
                cluster.append(", %s = ${%s}".formatted(part.getValue(), part.getKey()));
            }
        }
        ConfigFile config = new ConfigFile(
                source, Path.of(""), "clusters = [{ name = default" + cluster + " }]", environment, Long.MAX_VALUE);
        config.diagnostics.leaveOutPositions();
        warnOfUnusedVariables(config, "another DATA_SOURCE_ variable takes its place");
        return new SettingsReader(config, inParts ? "postgresql://" : "").read(listenAddress);
    }

    private void warnOfUnusedVariables(ConfigFile config, String reason) {
        Stream.concat(
                        Stream.of(URL_VARIABLE),
                        PARTS.stream().flatMap(part -> Stream.of(part.getKey(), part.getKey() + "_FILE")))
                .filter(variable -> isSet(variable) && !config.usedNames.contains(variable))
                .forEach(variable -> config.diagnostics.warn(0, variable + " is set but not used, because " + reason));
    }

    private boolean isSet(String variable) {
        return !environment.getOrDefault(variable, "").isBlank();
    }
}
