package advisorylock.cli;

import advisorylock.cli.RunningExporter.NoAnswer;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.daemon.OneShotSample;
import advisorylock.storage.JsonObject;
import advisorylock.web.ApiJson;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "locks",
        header = "Shows who holds which lock, who wants it, and what to do.",
        description = "It asks the running exporter. If none answers, it samples the databases once and says so.")
final class LocksCommand implements Callable<Integer> {
    private final Main program;

    @Mixin
    private HoldFilter filter = new HoldFilter();

    @Option(names = "--verbose", description = "Shows every holder's statements, and every waiter and poller.")
    private boolean verbose;

    @Option(names = "--json", description = "Prints the JSON of /api/v1/locks.")
    private boolean json;

    @Option(names = "--direct", description = "Samples the databases once, even if an exporter is running.")
    private boolean direct;

    @Mixin
    private ExporterChoice choice = new ExporterChoice();

    LocksCommand(Main program) {
        this.program = program;
    }

    @Override
    public Integer call() throws InvalidConfiguration, NoAnswer {
        filter.requireValidLimit();
        if (direct) {
            if (choice.hasUrl()) {
                throw new InvalidConfiguration("--direct asks no exporter, so it does not go with --url.");
            }
            return sampleOnce(program.loadSettings(), "Sampled the databases once.");
        }
        Settings settings = choice.loadSettings(program);
        try {
            return ask(choice.exporter(settings));
        } catch (NoAnswer e) {
            if (settings == null) {
                throw e;
            }
            return sampleOnce(settings, "Sampled the databases once. " + e.getMessage());
        }
    }

    private int ask(RunningExporter exporter) throws InvalidConfiguration, NoAnswer {
        try {
            return print(exporter.locks(filter), "From the exporter at " + exporter.url() + ".", false);
        } catch (JsonObject.Malformed e) {
            throw exporter.notUnderstood();
        }
    }

    private int sampleOnce(Settings settings, String origin) throws InvalidConfiguration {
        filter.requireClusterAmong(
                settings.clusters().stream().map(Settings.Cluster::name).toList());
        OneShotSample sample = OneShotSample.forListing(settings, filter.cluster);
        // JSON gets stored and passed on, so only the table may name a prepared transaction.
        byte[] answer = ApiJson.locks(sample.report().list(filter.cluster, filter.lock, filter.limit), !json);
        if (json) {
            Terminal.warn(origin);
        }
        return print(ApiAnswer.of(answer), origin, true);
    }

    private int print(ApiAnswer answer, String origin, boolean sampledOnce) {
        boolean complete = LocksOutput.isComplete(answer.root());
        if (json) {
            Terminal.print(answer.json());
        } else {
            TerminalText page = new TerminalText();
            page.line(0, origin);
            new LocksOutput(page, answer.root(), verbose).write(sampledOnce, filter.isSet());
            Terminal.print(page);
        }
        return complete ? ExitCode.FINE : ExitCode.PROBLEM;
    }
}
