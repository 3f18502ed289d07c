package advisorylock.storage;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Engine;
import advisorylock.lock.Mode;
import advisorylock.lock.PackedList;
import advisorylock.lock.SqlText;
import advisorylock.rule.Policy;
import advisorylock.track.Contention;
import advisorylock.track.HoldGroup;
import advisorylock.track.HoldStatus;
import advisorylock.track.HolderHistory;
import advisorylock.track.Timeline;
import java.time.Duration;
import java.util.List;

/** A group of holds in a saved state. Of its policy only the name is saved, since the rules may change. */
final class HoldFormat {
    private static final int MOST_CONTENDERS = 5;

    private HoldFormat() {}

    static void write(JsonWriter out, HoldGroup group) {
        Timeline timeline = group.timeline();
        HolderHistory history = group.history();
        HoldStatus status = group.status();
        KeyFormat.write(out, group.acquisitions());
        out.field("lock", group.policy().name())
                .field("mode", group.mode())
                .object("holder", () -> SessionFormat.write(out, group.session()))
                .field("not_before", timeline.notBefore())
                .field("since", timeline.since())
                .field("proven_since", timeline.provenSince())
                .field("first_seen_at", timeline.firstSeenAt())
                .field("last_seen_at", timeline.lastSeenAt())
                .field("session_scoped", history.sessionScoped())
                .field("transaction_since", history.transactionSince())
                .field("times_served", history.timesServed())
                .field("served_another_application", history.servedAnotherApplication())
                .field("first_statement", history.firstStatement().toString())
                .field("locking_statement", history.lockingStatement().toString())
                .field("overdue", status.overdue())
                .field("samples_to_confirm", status.samplesToConfirm())
                .field("interrupted", status.interrupted())
                .field("duplicated", status.duplicated());
        if (group.contention().samplesWanted() > 0) {
            out.object("contention", () -> write(out, group.contention().limitedTo(MOST_CONTENDERS)));
        }
    }

    private static void write(JsonWriter out, Contention contention) {
        out.objects("waiters", contention.waiters(), waiter -> SessionFormat.write(out, waiter))
                .objects("pollers", contention.pollers(), poller -> SessionFormat.write(out, poller))
                .field("peak_waiters", contention.peaks().waiters())
                .field("peak_pollers", contention.peaks().pollers())
                .field("longest_wait", contention.peaks().longestWaitNanos())
                .field("samples_wanted", contention.samplesWanted())
                .field("last_wanted_at", contention.lastWantedAt())
                .field("first_overdue_at", contention.firstOverdueAt())
                .field("last_overdue_at", contention.lastOverdueAt())
                .field("blocking", contention.blocking());
        Contention.Named named = contention.named();
        if (named != null) {
            out.object("named", () -> SessionFormat.write(out.field("chosen_at", named.chosenAt()), named.contender()));
        }
    }

    static HoldGroup read(JsonObject in) {
        List<Acquisition> keys = KeyFormat.read(in);
        Acquisition newest = PackedList.newest(keys);
        Engine engine = newest.key().isPerDatabase() ? Engine.POSTGRESQL : Engine.MYSQL;
        return new HoldGroup(
                SessionFormat.read(in.object("holder"), engine),
                in.constant("mode", Mode.class),
                keys,
                newest,
                Policy.of(in.text("lock"), Policy.Kind.JOB, Duration.ZERO, Duration.ZERO, Policy.Severity.WARNING),
                new Timeline(
                        in.whole("not_before"),
                        in.whole("since"),
                        in.whole("proven_since"),
                        false,
                        in.whole("first_seen_at"),
                        in.whole("last_seen_at")),
                new HolderHistory(
                        in.is("session_scoped"),
                        in.whole("transaction_since"),
                        false,
                        0,
                        in.count("times_served"),
                        in.is("served_another_application"),
                        new SqlText(in.text("first_statement"), engine),
                        new SqlText(in.text("locking_statement"), engine)),
                new HoldStatus(
                        in.is("overdue"), in.count("samples_to_confirm"), in.is("interrupted"), in.is("duplicated")),
                in.has("contention") ? contention(in.object("contention"), engine) : Contention.NONE);
    }

    private static Contention contention(JsonObject in, Engine engine) {
        JsonObject named = in.has("named") ? in.object("named") : null;
        return new Contention(
                in.objects("waiters", waiter -> SessionFormat.contender(waiter, engine)),
                in.objects("pollers", poller -> SessionFormat.contender(poller, engine)),
                new Contention.Peaks(in.count("peak_waiters"), in.count("peak_pollers"), in.whole("longest_wait")),
                in.count("samples_wanted"),
                in.whole("last_wanted_at"),
                in.whole("first_overdue_at"),
                in.whole("last_overdue_at"),
                in.is("blocking"),
                named == null
                        ? null
                        : new Contention.Named(SessionFormat.contender(named, engine), named.whole("chosen_at")));
    }
}
