package advisorylock.storage;

import advisorylock.lock.Activity;
import advisorylock.lock.Engine;
import advisorylock.lock.Identity;
import advisorylock.lock.Mode;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import advisorylock.track.Contender;

/** Sessions in a saved state. Statements are saved masked, and a prepared transaction's name is not saved at all. */
final class SessionFormat {
    private SessionFormat() {}

    static void write(JsonWriter out, Session session) {
        Activity activity = session.activity();
        write(out, session.identity());
        out.field("slot", session.slot())
                .field("id", session.id())
                .field("birth", session.birth())
                .field("prepared", session.isPrepared())
                .field("state", activity.state())
                .field("transaction", activity.transaction())
                .field("transaction_age", activity.transactionAgeNanos())
                .field("progress", activity.progress())
                .field("statement", activity.statement().toString());
    }

    static Session read(JsonObject in, Engine engine) {
        Activity activity = new Activity(
                in.constant("state", Activity.State.class),
                in.text("transaction"),
                in.whole("transaction_age"),
                in.whole("progress"),
                new SqlText(in.text("statement"), engine));
        SqlText name = in.is("prepared") ? SqlText.NONE : null;
        return new Session(in.whole("slot"), in.whole("id"), in.whole("birth"), name, identity(in), activity);
    }

    static void write(JsonWriter out, Identity who) {
        out.field("database", who.database())
                .field("user", who.user())
                .field("application", who.application())
                .field("client", who.client());
    }

    static Identity identity(JsonObject in) {
        return new Identity(in.text("database"), in.text("user"), in.text("application"), in.text("client"));
    }

    static void write(JsonWriter out, Contender contender) {
        write(out, contender.session());
        out.field("role", contender.role())
                .field("mode", contender.mode())
                .field("age", contender.ageNanos())
                .field("overdue", contender.overdue());
    }

    static Contender contender(JsonObject in, Engine engine) {
        return new Contender(
                in.constant("role", Contender.Role.class),
                read(in, engine),
                in.constant("mode", Mode.class),
                in.whole("age"),
                in.is("overdue"));
    }
}
