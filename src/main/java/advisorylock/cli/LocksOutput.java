package advisorylock.cli;

import advisorylock.lock.Identity;
import advisorylock.lock.Mode;
import advisorylock.lock.Problem;
import advisorylock.lock.Session;
import advisorylock.lock.Text;
import advisorylock.report.Advice;
import advisorylock.report.Hold;
import advisorylock.report.Humanize;
import advisorylock.report.MemberLocks;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.track.Ages;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What {@code locks} prints. */
final class LocksOutput {
    private static final List<String> HEADINGS = List.of(
            "LOCK",
            "KEY",
            "AGE",
            "STATUS",
            "SESSION",
            "USER",
            "APPLICATION",
            "CLIENT",
            "DIAGNOSIS",
            "CLUSTER",
            "MEMBER",
            "STATEMENT");
    private static final String AT_LEAST = ">=";
    private static final int MOST_WAITERS = 50;
    private static final int STATEMENT_WIDTH = 60;

    /** Bounds this close together are as good as the age. */
    private static final long EXACT_ENOUGH = TimeUnit.SECONDS.toNanos(1);

    private final PrintWriter out;

    LocksOutput(PrintWriter out) {
        this.out = out;
    }

    void print(Report.Listing listing) {
        if (!listing.rows().isEmpty()) {
            printTable(listing.rows());
        } else if (listing.omitted() == 0) {
            out.println(
                    listing.members().stream()
                                    .allMatch(member -> member.problems().isEmpty())
                            ? "No locks are held, but for any that rules ignore."
                            : "No locks were seen, but the view is not complete.");
        }
        if (listing.omitted() > 0) {
            out.println("Not shown: " + Humanize.count(listing.omitted(), "more hold") + " (see --limit).");
        }
        if (listing.rows().stream().anyMatch(row -> isMinimum(row.hold().ages()))) {
            out.println();
            out.println(
                    AT_LEAST
                            + " marks a minimum: it is all that one sample can prove. A running exporter has the age over time, at /api/v1/locks.");
        }
        printEndings(listing.rows());
        listing.members().forEach(this::printProblems);
    }

    private void printTable(List<Report.Row> rows) {
        List<List<String>> table = new ArrayList<>(List.of(HEADINGS));
        for (Report.Row row : rows) {
            Hold hold = row.hold();
            String key = hold.acquisition().key().text()
                    + (hold.key().database().isEmpty()
                            ? ""
                            : " in " + hold.key().database());
            table.add(cells(
                    List.of(
                            hold.lock(),
                            key,
                            (isMinimum(hold.ages()) ? AT_LEAST : "")
                                    + Humanize.age(hold.ages().observed()),
                            status(row)),
                    hold.group().session(),
                    Text.lower(hold.group().diagnosis()),
                    row.member().cluster(),
                    row.member().name()));
            hold.group().contention().waiters().stream()
                    .limit(MOST_WAITERS)
                    .forEach(waiter -> table.add(cells(
                            List.of(
                                    "  waiter",
                                    "",
                                    Humanize.age(waiter.ageNanos()),
                                    (waiter.overdue() ? "OVERDUE" : "waiting") + shared(waiter.mode())),
                            waiter.session(),
                            "",
                            "",
                            "")));
            if (hold.group().contention().waiters().size() > MOST_WAITERS) {
                table.add(
                        List.of("  and " + (hold.group().contention().waiters().size() - MOST_WAITERS) + " more"));
            }
        }
        int[] widths = new int[HEADINGS.size()];
        table.forEach(cells -> IntStream.range(0, cells.size())
                .forEach(i -> widths[i] = Math.max(widths[i], cells.get(i).length())));
        for (List<String> cells : table) {
            out.println(IntStream.range(0, cells.size())
                    .mapToObj(i ->
                            cells.get(i) + " ".repeat(widths[i] - cells.get(i).length()))
                    .collect(Collectors.joining("  "))
                    .stripTrailing());
        }
    }

    private static List<String> cells(
            List<String> leading, Session session, String diagnosis, String cluster, String member) {
        Identity who = session.identity();
        String statement = session.activity().statement().toString();
        String shortened =
                statement.length() <= STATEMENT_WIDTH ? statement : statement.substring(0, STATEMENT_WIDTH - 3) + "...";
        return Stream.concat(
                        leading.stream(),
                        Stream.of(
                                session.label(),
                                who.user(),
                                who.application(),
                                who.client(),
                                diagnosis,
                                cluster,
                                member,
                                shortened))
                .map(Text::printable)
                .toList();
    }

    private static String status(Report.Row row) {
        Hold hold = row.hold();
        return (hold.group().isOverdue() ? "OVERDUE" : hold.group().policy().hasLimits() ? "held" : "leader")
                + shared(hold.group().mode())
                + (row.duplicated() ? ", DUPLICATED" : "")
                + (hold.blockedAgeNanos() > 0 ? ", blocks others for " + Humanize.age(hold.blockedAgeNanos()) : "");
    }

    private static String shared(Mode mode) {
        return mode == Mode.SHARED ? ", shared" : "";
    }

    private static boolean isMinimum(Ages ages) {
        return ages.upper() - ages.observed() > EXACT_ENOUGH;
    }

    /** One statement for each session. A busy holder's age cannot be proved, but its waiters' can. */
    private void printEndings(List<Report.Row> rows) {
        Set<List<?>> sessions = new HashSet<>();
        for (Report.Row row : rows) {
            Hold hold = row.hold();
            Advice advice = Advice.on(row, true).orElse(null);
            if (advice != null
                    && sessions.add(
                            List.of(row.member().name(), hold.group().session().slot()))) {
                out.println();
                out.println(Text.printable("On " + row.member().name() + ": " + advice.summary()));
                if (advice.statement() != null) {
                    out.println("  " + advice.statement());
                }
            }
        }
    }

    private void printProblems(MemberReport member) {
        String name = member.cluster() + " " + member.name();
        for (Problem problem : member.problems()) {
            out.println();
            out.println(Text.printable(name + (member.isUp() ? " is seen only in part (" : " cannot be seen (")
                    + Text.lower(problem.reason()) + "): " + problem.message()));
            out.println("Run \"advisory-lock-exporter check\" for the remedy.");
        }
        int waiters = member.locks().map(MemberLocks::waitersWithoutHolder).orElse(0);
        if (waiters > 0) {
            out.println();
            out.println(
                    Text.printable(name + " has " + Humanize.count(waiters, "waiter") + " whose holder was not seen."));
        }
    }
}
