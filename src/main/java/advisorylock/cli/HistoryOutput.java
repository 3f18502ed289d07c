package advisorylock.cli;

import advisorylock.report.Humanize;
import advisorylock.storage.JsonObject;
import java.util.List;
import java.util.StringJoiner;

/** What {@code history} prints: a paragraph for each hold that has ended. */
record HistoryOutput(TerminalText page) {

    void write(JsonObject answer, int limit, boolean filtered) {
        List<JsonObject> holds = answer.objects("holds");
        holds.forEach(this::add);
        if (holds.size() >= limit) {
            page.blankLine();
            page.prose(0, "There may be older holds (see --limit).");
        } else if (holds.isEmpty()) {
            page.blankLine();
            page.prose(
                    0,
                    (filtered ? "Nothing in the history matches the filter." : "The history is empty.")
                            + " A hold is listed once it has ended, if it was overdue, duplicated, interrupted or"
                            + " waited for over a minute.");
        }
    }

    private void add(JsonObject hold) {
        HoldText text = new HoldText(hold);
        long otherKeys = hold.whole("holds") - 1;
        page.blankLine();
        page.line(0, text.title() + (otherKeys > 0 ? ", with " + Humanize.count(otherKeys, "more key") : "") + ":");
        page.line(
                2,
                "Held for " + text.age() + ", from " + HoldText.time(hold.moment("began_at")) + " to "
                        + HoldText.time(hold.moment("ended_at")) + ".");
        page.prose(2, outcome(hold));
        long waiters = hold.whole("peak_waiters");
        long pollers = hold.whole("peak_pollers");
        if (waiters + pollers > 0) {
            page.prose(
                    2,
                    "It had up to " + Humanize.count(waiters, "waiter") + " and " + Humanize.count(pollers, "poller")
                            + ". The longest wait was " + HoldText.duration(hold.number("longest_wait_seconds")) + ".");
        }
        addContenders("Waiter", hold.objects("waiters"));
        addContenders("Poller", hold.objects("pollers"));
        text.describeHolder(page);
    }

    private static String outcome(JsonObject hold) {
        StringJoiner sentences = new StringJoiner(" ");
        if (hold.is("overdue")) {
            sentences.add("It was OVERDUE.");
        }
        if (hold.is("duplicated")) {
            sentences.add("Its key was DUPLICATED on another member.");
        }
        return sentences
                .add(
                        switch (hold.text("ended_by")) {
                            case "released" -> "The holder released it.";
                            case "session_ended" -> "Its session ended.";
                            case "interrupted" -> "A restart or failover INTERRUPTED it.";
                            default -> "How it ended is not known.";
                        })
                .toString();
    }

    private void addContenders(String role, List<JsonObject> contenders) {
        for (JsonObject contender : contenders) {
            page.line(2, role + " at the end: session " + contender.text("session") + ", " + HoldText.who(contender));
        }
    }
}
