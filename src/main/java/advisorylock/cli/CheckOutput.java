package advisorylock.cli;

import advisorylock.daemon.OneShotSample;
import advisorylock.lock.Engine;
import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import advisorylock.lock.Text;
import advisorylock.report.ClusterReport;
import advisorylock.report.Humanize;
import advisorylock.report.MemberLocks;
import advisorylock.report.MemberReport;
import advisorylock.report.Totals;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** What {@code check} prints about the databases. Each line of a remedy stands alone, ready to paste. */
record CheckOutput(TerminalText page) {

    void write(OneShotSample sample) {
        List<ClusterReport> clusters = sample.report().clusters();
        for (ClusterReport cluster : clusters) {
            cluster.members().forEach(member -> addMember(member, sample.visitOf(member)));
            if (!cluster.problems().isEmpty()) {
                page.blankLine();
                page.line(0, "Cluster " + cluster.name() + ": PROBLEM");
                cluster.problems().forEach(this::addProblem);
            }
        }
        page.blankLine();
        if (sample.hasProblems()) {
            addTally("Members", sample.report().members().stream().map(MemberReport::problems));
            addTally("Clusters", clusters.stream().map(ClusterReport::problems));
        } else {
            page.line(0, "No member has a problem.");
        }
    }

    private void addTally(String subject, Stream<List<Problem>> problemsOfEach) {
        List<Boolean> healthy = problemsOfEach.map(List::isEmpty).toList();
        int troubled = Collections.frequency(healthy, false);
        if (troubled > 0) {
            page.line(0, subject + " with a problem: " + troubled + " of " + healthy.size() + ".");
        }
    }

    private void addMember(MemberReport member, OneShotSample.Visit visit) {
        page.blankLine();
        page.line(0, member.cluster() + " " + member.name() + ": " + verdict(member, visit));
        visit.server()
                .ifPresent(server -> page.line(
                        2,
                        server.engine().title() + " " + server.version() + ", " + role(server) + ", "
                                + visit.transport()));
        member.locks().ifPresent(locks -> addCounts(member, locks));
        member.problems().forEach(this::addProblem);
        visit.remarks().forEach(remark -> page.line(2, "Note: " + remark));
    }

    private static String verdict(MemberReport member, OneShotSample.Visit visit) {
        if (member.isUp()) {
            return member.problems().isEmpty() ? "OK" : "PARTIAL";
        }
        return visit.server().isPresent() ? "BLIND" : "DOWN";
    }

    private static String role(Server server) {
        if (server.primary()) {
            return "primary";
        }
        return server.engine() == Engine.POSTGRESQL ? "standby" : "read-only replica";
    }

    private void addCounts(MemberReport member, MemberLocks locks) {
        List<Totals> totals = member.policies().stream()
                .map(lock -> locks.totals(lock.name()))
                .toList();
        long holds = totals.stream().mapToLong(Totals::holders).sum();
        long waiters = totals.stream().mapToLong(Totals::waiters).sum();
        page.line(
                2,
                "Sees " + Humanize.count(holds, "hold") + " and " + Humanize.count(waiters, "waiter")
                        + (member.problems().isEmpty() ? ", with their sessions, statements and ages." : "."));
    }

    private void addProblem(Problem problem) {
        page.line(2, "Problem (" + Text.lower(problem.reason()) + "): " + problem.message());
        page.line(2, problem.advice());
        problem.statements().forEach(statement -> page.line(4, statement));
        if (!problem.serverOptions().isEmpty()) {
            page.line(4, "[mysqld]");
            problem.serverOptions().forEach(option -> page.line(4, option));
        }
    }
}
