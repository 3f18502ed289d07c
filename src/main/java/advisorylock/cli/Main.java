package advisorylock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import advisorylock.config.Address;
import advisorylock.config.BadValue;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.daemon.Daemon;
import advisorylock.daemon.Log;
import advisorylock.daemon.OneShotSample;
import advisorylock.lock.Text;
import advisorylock.report.Report;
import advisorylock.web.ApiJson;
import java.io.PrintWriter;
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
                "Exports the ages and waiters of PostgreSQL advisory locks and MySQL/MariaDB user-level locks to Prometheus.",
        footer = {"", "Exit codes: 0 fine; 1 a member has a problem (check, locks); 2 bad usage or configuration."},
        sortOptions = false)
public final class Main implements Callable<Integer> {
    private static final int FINE = 0;
    private static final int MEMBER_PROBLEM = 1;
    private static final int BAD_USAGE = 2;
    private static final String VERSION =
            requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unknown");

    private final PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    private final PrintWriter err = new PrintWriter(System.err, true, UTF_8);

    @Option(
            names = "--config.file",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description =
                    "The configuration, in HOCON or JSON. Without it, the URL in DATA_SOURCE_NAME is a cluster named default.")
    private @Nullable Path configFile;

    @Option(
            names = "--web.listen-address",
            paramLabel = "[HOST]:PORT",
            scope = ScopeType.INHERIT,
            description = "Overrides web.listen-address (default :10187).")
    private @Nullable Address listenAddress;

    @Option(
            names = "--storage.path",
            paramLabel = "DIRECTORY",
            scope = ScopeType.INHERIT,
            description = "Overrides storage.path: where the daemon keeps ages and history across restarts.")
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
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Address.class, Main::listenAddress)
                .setParameterExceptionHandler(
                        (error, given) -> refuse(List.of(usageError(error), "Try advisory-lock-exporter --help.")))
                .setExecutionExceptionHandler((error, command, parsed) -> {
                    if (error instanceof InvalidConfiguration invalid) {
                        return refuse(invalid.errors());
                    }
                    Log.bug(error);
                    return MEMBER_PROBLEM;
                });
        Stream.concat(Stream.of(commandLine), commandLine.getSubcommands().values().stream())
                .forEach(command -> command.getCommandSpec().version("advisory-lock-exporter " + VERSION));
        return commandLine.execute(arguments);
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

    private int refuse(List<String> errors) {
        errors.forEach(error -> err.println(Text.printable(error)));
        return BAD_USAGE;
    }

    private SettingsLoader prepare() {
        LogSetup.install(logLevel, logFormat, err);
        return new SettingsLoader(configFile, System.getenv(), listenAddress);
    }

    @Override
    public Integer call() throws InvalidConfiguration, InterruptedException {
        CountDownLatch stop = new CountDownLatch(1);
        CompletableFuture<Daemon> started = new CompletableFuture<>();
        Signals.on("TERM", stop::countDown);
        Signals.on("INT", stop::countDown);
        Signals.on("HUP", () -> started.join().reload());
        try (Daemon daemon = new Daemon(prepare(), VERSION, storageDirectory)) {
            daemon.start();
            started.complete(daemon);
            stop.await();
        }
        return FINE;
    }

    @Command(
            name = "check",
            description =
                    "Validates the configuration, tries each member, and prints what it can see and the GRANT or setting that is missing.")
    int check(@Option(names = "--offline", description = "Only validates the configuration.") boolean offline)
            throws InvalidConfiguration {
        Settings settings = prepare().load();
        CheckOutput output = new CheckOutput(out);
        output.printSummary(settings);
        if (offline) {
            return FINE;
        }
        OneShotSample survey = OneShotSample.of(settings);
        output.print(survey);
        return survey.hasProblems() ? MEMBER_PROBLEM : FINE;
    }

    @Command(
            name = "locks",
            description = "Samples once and prints the holders, worst first, with their waiters beneath.")
    int locks(
            @Option(names = "--json", description = "Prints what /api/v1/locks would.") boolean json,
            @Option(
                            names = "--limit",
                            paramLabel = "N",
                            defaultValue = "100",
                            description = "The most holds to print (default 100).")
                    int limit)
            throws InvalidConfiguration {
        if (limit < 0) {
            return refuse(List.of("--limit must not be negative."));
        }
        OneShotSample survey = OneShotSample.of(prepare().load());
        Report.Listing listing = survey.report().list("", "", limit);
        if (json) {
            out.print(new String(ApiJson.locks(listing, false), UTF_8));
            out.flush();
        } else {
            new LocksOutput(out).print(listing);
        }
        return survey.hasProblems() ? MEMBER_PROBLEM : FINE;
    }
}
