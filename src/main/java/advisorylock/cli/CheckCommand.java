package advisorylock.cli;

import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.daemon.OneShotSample;
import advisorylock.report.Humanize;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        header = "Checks the configuration and every database.",
        description = "For each member it prints what the exporter can see, and the GRANT or setting that is missing.")
final class CheckCommand implements Callable<Integer> {
    private final Main program;

    @Option(names = "--offline", description = "Checks only the configuration and the files that it names.")
    private boolean offline;

    CheckCommand(Main program) {
        this.program = program;
    }

    @Override
    public Integer call() throws InvalidConfiguration {
        Settings settings = program.loadSettings();
        settings.warnings().forEach(warning -> Terminal.warn("Warning: " + warning));
        int unreadable = settings.unreadableFiles().size();
        String aboutFiles = "The configuration names " + Humanize.count(unreadable, "file") + " that cannot be read.";
        if (offline && unreadable > 0) {
            throw new InvalidConfiguration(aboutFiles);
        }
        if (!offline && settings.clusters().isEmpty()) {
            throw new InvalidConfiguration("There is no database to check. Add one to the list of clusters.");
        }
        Terminal.print(unreadable > 0 ? aboutFiles : summary(settings));
        if (offline) {
            return ExitCode.FINE;
        }
        OneShotSample sample = OneShotSample.withRemarks(settings);
        TerminalText page = new TerminalText();
        new CheckOutput(page).write(sample);
        Terminal.print(page);
        return unreadable > 0 || sample.hasProblems() ? ExitCode.PROBLEM : ExitCode.FINE;
    }

    private static String summary(Settings settings) {
        return "The configuration is valid: "
                + Humanize.count(settings.clusters().size(), "cluster") + ", "
                + Humanize.count(settings.memberCount(), "member") + ", "
                + Humanize.count(settings.ruleCount(), "rule") + ".";
    }
}
