package advisorylock.cli;

import advisorylock.storage.JsonObject;
import java.util.ArrayList;
import java.util.List;

/** One member's holds as a table, each with its waiters and pollers beneath it. */
final class LocksTable {
    private static final List<String> HEADINGS = List.of("LOCK", "KEY", "AGE", "STATUS", "SESSION", "DIAGNOSIS", "WHO");

    private final List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    private final int mostContenders;

    LocksTable(int mostContenders) {
        this.mostContenders = mostContenders;
    }

    void add(JsonObject hold) {
        HoldText text = new HoldText(hold);
        String healthy = hold.text("kind").equals("leader") ? "leader" : "held";
        rows.add(List.of(
                hold.text("lock"),
                text.key(),
                text.age(),
                status(hold, healthy) + (hold.is("duplicated") ? ", DUPLICATED" : ""),
                text.holder().text("session"),
                text.holder().text("diagnosis"),
                text.holderName()));
        addContenders("waiter", "waiting", hold.objects("waiters"));
        addContenders("poller", "polling", hold.objects("pollers"));
    }

    private void addContenders(String role, String healthy, List<JsonObject> contenders) {
        for (JsonObject contender : contenders.subList(0, Math.min(mostContenders, contenders.size()))) {
            rows.add(List.of(
                    "  " + role,
                    isInferred(contender) ? "(inferred)" : "",
                    HoldText.duration(contender.number("wait_age_seconds")),
                    status(contender, healthy),
                    contender.text("session"),
                    "",
                    HoldText.who(contender)));
        }
        if (contenders.size() > mostContenders) {
            rows.add(List.of("  and " + (contenders.size() - mostContenders) + " more (see --verbose)"));
        }
    }

    static boolean isInferred(JsonObject contender) {
        return contender.has("inferred") && contender.is("inferred");
    }

    private static String status(JsonObject holdOrContender, String healthy) {
        return (holdOrContender.is("overdue") ? "OVERDUE" : healthy)
                + (holdOrContender.text("mode").equals("shared") ? ", shared" : "");
    }

    void addTo(TerminalText page) {
        page.table(rows);
    }
}
