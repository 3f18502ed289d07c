package advisorylock.cli;

import static java.util.Objects.requireNonNullElse;

import advisorylock.config.Address;
import advisorylock.config.BadValue;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.daemon.Daemon;
import advisorylock.daemon.Log;
import java.nio.file.Path;
import java.security.Security;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The command line. Without a command it runs the daemon. */
@Command(
        name = "advisory-lock-exporter",
        description =
                "Watches PostgreSQL advisory locks and MySQL/MariaDB user-level locks, and exports their ages and waiters to Prometheus. "
                        + "Without a command, it runs until it is stopped.",
        footer = {
            "",
            "Exit codes:",
            "  0  Fine, even if locks are overdue.",
            "  1  A member or a cluster has a problem, or no exporter answers.",
            "  2  The arguments or the configuration are wrong."
        })
public final class Main implements Callable<Integer> {
    private static final String VERSION =
            requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unknown");

    @Option(
            names = "--config.file",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description =
                    "The configuration, in HOCON or JSON. Without it, the exporter watches the URL in DATA_SOURCE_NAME.")
    private @Nullable Path configFile;

    @Option(
            names = "--web.listen-address",
            paramLabel = "[HOST]:PORT",
            scope = ScopeType.INHERIT,
            description = "Where the exporter listens (default :10187). Overrides web.listen-address.")
    private @Nullable Address listenAddress;

    @Option(
            names = "--storage.path",
            paramLabel = "DIRECTORY",
            scope = ScopeType.INHERIT,
            description = "Where the exporter keeps ages and history across restarts. Overrides storage.path.")
    private @Nullable Path storageDirectory;

    @Option(
            names = "--log.level",
            paramLabel = "LEVEL",
            scope = ScopeType.INHERIT,
            description = "debug, info (default), warn or error.")
    private LogSetup.Threshold logLevel = LogSetup.Threshold.INFO;

    @Option(
            names = "--log.format",
            paramLabel = "FORMAT",
            scope = ScopeType.INHERIT,
            description = "logfmt (default) or json.")
    private LogSetup.Format logFormat = LogSetup.Format.LOGFMT;

    @Option(names = "--version", versionHelp = true, scope = ScopeType.INHERIT, description = "Prints the version.")
    boolean versionRequested;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Prints this help.")
    boolean helpRequested;

    private Main() {}

    public static void main(String[] arguments) {
        // The JVM would otherwise keep an address for 30 seconds, and the lack of one for 10.
        Security.setProperty("networkaddress.cache.ttl", "5");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        // Converters for types that no option has would load much of the JDK.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
        System.exit(new Main().execute(arguments));
    }

    private int execute(String[] arguments) {
        CommandLine commandLine = new CommandLine(this)
                .addSubcommand(new CheckCommand(this))
                .addSubcommand(new LocksCommand(this))
                .addSubcommand(new HistoryCommand(this))
                .addSubcommand(new SuggestCommand(this))
                .setOut(Terminal.OUT)
                .setErr(Terminal.ERR)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Address.class, Main::listenAddress)
                .setParameterExceptionHandler(
                        (error, given) -> refuse(List.of(usageError(error), "Try advisory-lock-exporter --help.")))
                .setExecutionExceptionHandler((error, command, parsed) -> fail(error));
        Stream.concat(Stream.of(commandLine), commandLine.getSubcommands().values().stream())
                .map(command -> command.getCommandSpec().version("advisory-lock-exporter " + VERSION))
                .forEach(command ->
                        command.usageMessage().abbreviateSynopsis(true).sortOptions(false));
        return commandLine
                .setExecutionStrategy(parsed -> {
                    LogSetup.install(logLevel, logFormat);
                    return new CommandLine.RunLast().execute(parsed);
                })
                .execute(arguments);
    }

    private static Address listenAddress(String text) {
        try {
            return Address.toListenOn(text);
        } catch (BadValue e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }

    /** A stray argument may well be a URL with its password, so only the name of an option is repeated. */
    private static String usageError(CommandLine.ParameterException error) {
        if (!(error instanceof CommandLine.UnmatchedArgumentException unmatched)) {
            return String.valueOf(error.getMessage());
        }
        String name = unmatched.getUnmatched().get(0).split("=", 2)[0];
        if (!name.matches("[\\w.-]{1,40}")) {
            return "Unexpected argument. A file goes after --config.file, and a database's URL in "
                    + SettingsLoader.URL_VARIABLE + ".";
        }
        return "Unknown " + (name.startsWith("-") ? "option " : "command ") + name + "."
                + unmatched.getSuggestions().stream()
                        .findFirst()
                        .map(suggestion -> " Did you mean " + suggestion + "?")
                        .orElse("");
    }

    private int fail(Exception error) {
        if (error instanceof InvalidConfiguration invalid) {
            return refuse(invalid.errors());
        }
        if (error instanceof RunningExporter.NoAnswer) {
            Terminal.warn(String.valueOf(error.getMessage()));
            Terminal.warn(
                    "This command needs a running exporter. Run it with that exporter's configuration, or give its --url.");
        } else {
            Log.bug(error);
        }
        return ExitCode.PROBLEM;
    }

    private int refuse(List<String> errors) {
        errors.forEach(Terminal::warn);
        return ExitCode.BAD_USAGE;
    }

    boolean hasConfigFile() {
        return configFile != null;
    }

    Settings loadSettings() throws InvalidConfiguration {
        return loader().load();
    }

    private SettingsLoader loader() {
        return new SettingsLoader(configFile, System.getenv(), listenAddress);
    }

    @Override
    public Integer call() throws InvalidConfiguration, InterruptedException {
        CountDownLatch stop = new CountDownLatch(1);
        CompletableFuture<Daemon> started = new CompletableFuture<>();
        Signals.on("TERM", stop::countDown);
        Signals.on("INT", stop::countDown);
        Signals.on("HUP", () -> started.join().reload());
        try (Daemon daemon = new Daemon(loader(), VERSION, storageDirectory)) {
            daemon.start();
            started.complete(daemon);
            stop.await();
        }
        return ExitCode.FINE;
    }
}
