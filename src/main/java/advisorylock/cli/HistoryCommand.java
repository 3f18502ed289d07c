package advisorylock.cli;

import advisorylock.cli.RunningExporter.NoAnswer;
import advisorylock.config.InvalidConfiguration;
import advisorylock.storage.JsonObject;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "history",
        header = "Shows the troubled holds that have ended, newest first.",
        description = "These are the holds that were overdue, duplicated, interrupted or waited for over a minute. "
                + "It needs a running exporter, which remembers the last 1,000.")
final class HistoryCommand implements Callable<Integer> {
    private final Main program;

    @Mixin
    private HoldFilter filter = new HoldFilter();

    @Option(names = "--json", description = "Prints the JSON of /api/v1/history.")
    private boolean json;

    @Mixin
    private ExporterChoice choice = new ExporterChoice();

    HistoryCommand(Main program) {
        this.program = program;
    }

    @Override
    public Integer call() throws InvalidConfiguration, NoAnswer {
        filter.requireValidLimit();
        RunningExporter exporter = choice.exporter(choice.loadSettings(program));
        ApiAnswer answer = exporter.history(filter);
        if (json) {
            Terminal.print(answer.json());
            return ExitCode.FINE;
        }
        TerminalText page = new TerminalText();
        page.line(0, "From the exporter at " + exporter.url() + ", newest first.");
        try {
            new HistoryOutput(page).write(answer.root(), filter.limit, filter.isSet());
        } catch (JsonObject.Malformed e) {
            throw exporter.notUnderstood();
        }
        Terminal.print(page);
        return ExitCode.FINE;
    }
}
