package advisorylock.cli;

import advisorylock.report.Humanize;
import advisorylock.storage.JsonObject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** A hold of the API, in the words that {@code locks} and {@code history} share. */
record HoldText(JsonObject hold) {
    static final String AT_LEAST = ">=";

    static String duration(double seconds) {
        return Humanize.age((long) (seconds * 1e9));
    }

    static String time(Instant moment) {
        return moment.truncatedTo(ChronoUnit.SECONDS)
                .toString()
                .replace('T', ' ')
                .replace("Z", " UTC");
    }

    /** The cluster and the member, of a hold or of an entry in {@code members}. */
    static String place(JsonObject entry) {
        return entry.text("db_cluster") + " " + entry.text("member");
    }

    /** As in {@code deploy (app@10.0.3.9)}, without the parts that are hidden. */
    static String who(JsonObject session) {
        return withLogin(session.text("application"), session);
    }

    private static String withLogin(String name, JsonObject session) {
        String client = session.text("client");
        String login = session.text("user") + (client.isEmpty() ? "" : "@" + client);
        return name.isEmpty() || login.isEmpty() ? name + login : name + " (" + login + ")";
    }

    JsonObject holder() {
        return hold.object("holder");
    }

    /** A shared connection is not called by its application, which may only have borrowed it. */
    String holderName() {
        return holder().is("shared_connection") ? withLogin("shared connection", holder()) : who(holder());
    }

    String key() {
        String database = hold.text("database");
        return hold.text("key") + (database.isEmpty() ? "" : " in " + database);
    }

    String title() {
        return hold.text("lock") + ", key " + key() + ", on " + place(hold);
    }

    String age() {
        return (isAgeMinimum() ? AT_LEAST : "") + duration(hold.number("held_age_seconds"));
    }

    /** Whether the true age may be greater by more than a second, and by more than a tenth. */
    boolean isAgeMinimum() {
        double age = hold.number("held_age_seconds");
        return hold.numberIfKnown("held_age_upper_bound_seconds")
                .map(upper -> upper - age > Math.max(1, age / 10))
                .orElse(true);
    }

    /** Who the holder is, what it has run, and who stands in its way. */
    void describeHolder(TerminalText page) {
        JsonObject holder = holder();
        String name = holderName();
        page.line(2, "Holder: session " + holder.text("session") + (name.isEmpty() ? "" : ", " + name));
        String locking = holder.text("locking_statement");
        String first = holder.text("first_statement");
        labelled(page, "Took the lock with", locking);
        if (holder.is("shared_connection")) {
            page.line(2, "It serves many requests. The first one seen, which may be innocent:");
            labelled(page, "  Application", holder.text("application"));
            labelled(page, "  Statement", first);
        } else {
            String latest = holder.text("statement");
            labelled(page, "First statement seen", !locking.isEmpty() || first.equals(latest) ? "" : first);
            labelled(page, "Latest statement", latest.equals(locking) ? "" : latest);
            holder.numberIfKnown("transaction_age_seconds")
                    .ifPresent(age -> labelled(page, "Transaction open for", duration(age)));
        }
        List<String> blockers = holder.has("blocked_by") ? holder.texts("blocked_by") : List.of();
        labelled(
                page, blockers.size() == 1 ? "Blocked by session" : "Blocked by sessions", String.join(", ", blockers));
        describeBlocking(page, "The holder", holder);
    }

    /** Says so if other sessions wait for this one's tables, rows or snapshot. */
    static void describeBlocking(TerminalText page, String subject, JsonObject session) {
        if (blocksOthers(session)) {
            page.line(
                    2,
                    subject + " has blocked another session for " + duration(session.number("blocked_age_seconds"))
                            + ".");
        }
    }

    static boolean blocksOthers(JsonObject session) {
        return session.numberIfKnown("blocked_age_seconds").orElse(0.0) > 0;
    }

    private static void labelled(TerminalText page, String label, String value) {
        if (!value.isEmpty()) {
            page.line(2, label + ": " + value);
        }
    }
}
