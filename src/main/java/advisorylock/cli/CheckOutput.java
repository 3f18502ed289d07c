package advisorylock.cli;

import advisorylock.config.Settings;
import advisorylock.daemon.OneShotSample;
import advisorylock.lock.Engine;
import advisorylock.lock.Problem;
import advisorylock.lock.Text;
import advisorylock.report.Humanize;
import advisorylock.report.MemberReport;
import advisorylock.report.Totals;
import java.io.PrintWriter;
import java.util.List;

/** What {@code check} prints. A remedy's lines stand alone, ready to paste. */
final class CheckOutput {
    private final PrintWriter out;

    CheckOutput(PrintWriter out) {
        this.out = out;
    }

    /** The counts show up a list that a repeated key has replaced. */
    void printSummary(Settings settings) {
        out.println("The configuration is valid: "
                + Humanize.count(settings.clusters().size(), "cluster") + ", "
                + Humanize.count(settings.memberCount(), "member") + ", "
                + Humanize.count(settings.ruleCount(), "rule") + ".");
    }

    void print(OneShotSample survey) {
        survey.visits().forEach(this::print);
        long troubled = survey.visits().stream()
                .filter(visit -> !visit.report().problems().isEmpty())
                .count();
        out.println();
        out.println(
                troubled == 0
                        ? "No member has a problem."
                        : "Members with a problem: " + troubled + " of "
                                + survey.visits().size() + ".");
    }

    private void print(OneShotSample.Visit visit) {
        MemberReport member = visit.report();
        String verdict = member.problems().isEmpty()
                ? "OK"
                : member.isUp() ? "PARTIAL" : visit.server().isPresent() ? "BLIND" : "DOWN";
        out.println();
        line(0, member.cluster() + " " + member.name() + ": " + verdict);
        visit.server()
                .ifPresent(server -> line(
                        2,
                        server.engine().title() + " " + server.version() + ", "
                                + (server.primary()
                                        ? "primary"
                                        : server.engine() == Engine.POSTGRESQL ? "standby" : "read-only replica")
                                + ", " + visit.transport()));
        member.locks().ifPresent(findings -> {
            List<Totals> totals = member.policies().stream()
                    .map(lock -> findings.totals(lock.name()))
                    .toList();
            line(
                    2,
                    "Sees "
                            + Humanize.count(
                                    totals.stream().mapToLong(Totals::holders).sum(), "hold") + " and "
                            + Humanize.count(
                                    totals.stream().mapToLong(Totals::waiters).sum(), "waiter")
                            + (member.problems().isEmpty() ? ", with their sessions, statements and ages." : "."));
        });
        for (Problem problem : member.problems()) {
            line(2, "Problem (" + Text.lower(problem.reason()) + "): " + problem.message());
            line(2, problem.advice());
            problem.statements().forEach(statement -> line(4, statement));
            if (!problem.serverOptions().isEmpty()) {
                line(4, "[mysqld]");
                problem.serverOptions().forEach(option -> line(4, option));
            }
        }
    }

    private void line(int indent, String text) {
        out.println(" ".repeat(indent) + Text.printable(text));
    }
}
