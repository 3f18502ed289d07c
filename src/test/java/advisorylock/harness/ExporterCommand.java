package advisorylock.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A way to invoke the packaged exporter: its configuration, environment and flags. */
public final class ExporterCommand {
    public static final Path PACKAGED = Path.of("target/advisory-lock-exporter/bin/advisory-lock-exporter");

    private final Path configFile;
    private final Map<String, String> environment = new HashMap<>(Map.of("JAVA_HOME", System.getProperty("java.home")));
    private final List<String> flags = new ArrayList<>();
    private Path program = PACKAGED;

    private ExporterCommand(Path configFile) {
        this.configFile = configFile;
        // Keeps saved state out of the home directory, and apart from that of other tests.
        environment.put("XDG_STATE_HOME", Scratch.path("state").toString());
    }

    public static ExporterCommand withConfig(String text) {
        return withConfigFile(Scratch.file("exporter.conf", text));
    }

    public static ExporterCommand withConfigFile(Path file) {
        return new ExporterCommand(file).flags("--config.file=" + file);
    }

    public static ExporterCommand withoutConfig() {
        return new ExporterCommand(null);
    }

    public ExporterCommand env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    public ExporterCommand flags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    /** Uses another copy of the launcher, such as that of an unpacked archive. */
    public ExporterCommand program(Path launcher) {
        program = launcher;
        return this;
    }

    public Path configFile() {
        return configFile;
    }

    /** Runs to the end, as in {@code run("locks", "--json")}. */
    public Result run(String... arguments) {
        return Child.run(builder(List.of(arguments)));
    }

    /** Starts the daemon on a free port, and waits until it listens. */
    public Exporter start() {
        return startOn(Scratch.freePort());
    }

    public Exporter startOn(int port) {
        return new Exporter(this, List.of("--web.listen-address=127.0.0.1:" + port), port);
    }

    /** Starts a daemon whose configuration or flags already name this port. */
    public Exporter startConfiguredFor(int port) {
        return new Exporter(this, List.of(), port);
    }

    ProcessBuilder builder(List<String> arguments) {
        List<String> line = new ArrayList<>(List.of(program.toAbsolutePath().toString()));
        line.addAll(arguments);
        line.addAll(flags);
        ProcessBuilder builder = new ProcessBuilder(line);
        builder.environment().remove("DATA_SOURCE_NAME");
        // No test may use the developer's own AWS account, or ask the network for one.
        builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        builder.environment().put("AWS_CONFIG_FILE", "/nonexistent");
        builder.environment().put("AWS_SHARED_CREDENTIALS_FILE", "/nonexistent");
        builder.environment().putAll(environment);
        return builder;
    }
}
