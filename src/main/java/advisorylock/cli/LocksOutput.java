package advisorylock.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import advisorylock.report.Humanize;
import advisorylock.storage.JsonObject;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What {@code locks} prints. It is made from the API's answer, whether a daemon gave that or the command itself. */
final class LocksOutput {
    private static final int MOST_CONTENDERS = 10;
    private static final int MOST_HEALTHY_DETAILS = 3;

    private final TerminalText page;
    private final JsonObject answer;
    private final List<JsonObject> holds;
    private final boolean verbose;

    LocksOutput(TerminalText page, JsonObject answer, boolean verbose) {
        this.page = page;
        this.answer = answer;
        this.holds = answer.objects("locks");
        this.verbose = verbose;
    }

    /** Whether every member that was asked about is seen in full. */
    static boolean isComplete(JsonObject answer) {
        List<JsonObject> members = answer.objects("members");
        return !members.isEmpty()
                && members.stream().allMatch(member -> member.is("up"))
                && Stream.concat(members.stream(), answer.objects("clusters").stream())
                        .allMatch(entry -> entry.objects("problems").isEmpty());
    }

    /** What matters most comes last, where a terminal still shows it. */
    void write(boolean sampledOnce, boolean filtered) {
        addTables();
        long omitted = answer.whole("omitted");
        if (answer.objects("clusters").isEmpty()) {
            note("No database is watched: the list of clusters is empty.");
        } else if (omitted > 0) {
            note("Not shown: " + Humanize.count(omitted, "more hold") + " (see --limit).");
        } else if (holds.isEmpty() && isComplete(answer)) {
            note(
                    filtered
                            ? "No lock that is held matches the filter."
                            : "No locks are held. (Locks that your rules ignore are not shown.)");
        } else if (holds.isEmpty()) {
            note("No locks were seen, but the view is not complete.");
        }
        addLegend(sampledOnce);
        addDetails();
        answer.objects("members").forEach(this::addProblemsOfMember);
        answer.objects("clusters")
                .forEach(cluster ->
                        addProblems("The cluster " + cluster.text("db_cluster") + " has a problem", cluster));
    }

    /** The member with the worst hold comes first. */
    private void addTables() {
        Map<String, List<JsonObject>> byMember =
                holds.stream().collect(groupingBy(HoldText::place, LinkedHashMap::new, toList()));
        Map<String, List<JsonObject>> members =
                answer.objects("members").stream().collect(groupingBy(HoldText::place));
        byMember.forEach((place, itsHolds) -> {
            String sampled = members.getOrDefault(place, List.of()).stream()
                    .flatMap(member -> member.numberIfKnown("sample_last_success_timestamp_seconds").stream())
                    .map(seconds -> ", as of " + HoldText.time(Instant.ofEpochMilli((long) (seconds * 1000))))
                    .findFirst()
                    .orElse("");
            page.blankLine();
            page.line(0, "On " + place + sampled + ":");
            LocksTable table = new LocksTable(verbose ? Integer.MAX_VALUE : MOST_CONTENDERS);
            itsHolds.forEach(table::add);
            table.addTo(page);
        });
    }

    private void addLegend(boolean sampledOnce) {
        if (holds.stream().anyMatch(hold -> new HoldText(hold).isAgeMinimum())) {
            note(HoldText.AT_LEAST + " marks a minimum: the hold may be older.");
        }
        if (holds.stream().flatMap(hold -> hold.objects("pollers").stream()).anyMatch(LocksTable::isInferred)) {
            note("(inferred): the poller's statement does not show its key, but no other key was held.");
        }
        if (sampledOnce && !holds.isEmpty()) {
            note(
                    "One sample cannot show pollers, or how long a busy session has had its lock. Behind a pooler, the "
                            + "application shown may only have borrowed the connection. A running exporter can tell these things.");
        }
    }

    /** A paragraph for each holder that needs attention, or else for the first few. */
    private void addDetails() {
        List<JsonObject> troubled =
                holds.stream().filter(hold -> verbose || needsAttention(hold)).toList();
        Set<List<String>> described = new HashSet<>();
        for (JsonObject hold : troubled.isEmpty() ? holds : troubled) {
            if (troubled.isEmpty() && described.size() == MOST_HEALTHY_DETAILS) {
                return;
            }
            String session = hold.object("holder").text("session");
            String advice = hold.has("advice") ? hold.object("advice").text("summary") : "";
            if (described.add(List.of(HoldText.place(hold), session, advice))) {
                addDetails(hold);
            }
        }
    }

    private static boolean needsAttention(JsonObject hold) {
        JsonObject holder = hold.object("holder");
        return hold.has("advice") || holder.text("diagnosis").equals("blocked") || HoldText.blocksOthers(holder);
    }

    private void addDetails(JsonObject hold) {
        HoldText text = new HoldText(hold);
        page.blankLine();
        page.line(0, text.title() + ":");
        text.describeHolder(page);
        hold.objects("waiters")
                .forEach(waiter -> HoldText.describeBlocking(page, "The waiter " + waiter.text("session"), waiter));
        if (hold.has("advice")) {
            JsonObject advice = hold.object("advice");
            page.prose(2, "What to do: " + advice.text("summary"));
            if (advice.has("statement")) {
                page.line(4, advice.text("statement"));
            }
        }
    }

    private void addProblemsOfMember(JsonObject member) {
        String name = HoldText.place(member);
        addProblems(name + (member.is("up") ? " is seen only in part" : " cannot be seen"), member);
        if (!member.is("up") && member.objects("problems").isEmpty()) {
            note(name + " has not been sampled yet. Try again in a moment.");
        }
        long waiters = member.has("waiters_without_holder") ? member.whole("waiters_without_holder") : 0;
        if (waiters > 0) {
            note(name + " has " + Humanize.count(waiters, "waiter") + " whose holder was not seen.");
        }
    }

    private void addProblems(String subject, JsonObject memberOrCluster) {
        for (JsonObject problem : memberOrCluster.objects("problems")) {
            note(subject + " (" + problem.text("reason") + "): " + problem.text("message"));
            page.line(2, "Run \"advisory-lock-exporter check\" with the same configuration for the remedy.");
        }
    }

    private void note(String sentences) {
        page.blankLine();
        page.prose(0, sentences);
    }
}
