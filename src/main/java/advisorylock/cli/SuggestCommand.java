package advisorylock.cli;

import advisorylock.cli.RunningExporter.NoAnswer;
import advisorylock.config.InvalidConfiguration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "suggest",
        header = "Writes rules for the locks that have none.",
        description = "It prints rules to paste into the configuration, with the evidence in comments, and changes "
                + "nothing. It needs a running exporter, and gets better the longer that has watched.")
final class SuggestCommand implements Callable<Integer> {
    private final Main program;

    @Mixin
    private ExporterChoice choice = new ExporterChoice();

    SuggestCommand(Main program) {
        this.program = program;
    }

    @Override
    public Integer call() throws InvalidConfiguration, NoAnswer {
        Terminal.print(choice.exporter(choice.loadSettings(program)).suggestedRules());
        return ExitCode.FINE;
    }
}
