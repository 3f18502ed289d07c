package advisorylock.web;

import advisorylock.lock.Activity;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import advisorylock.report.Hold;
import advisorylock.report.Seconds;
import advisorylock.storage.JsonWriter;
import advisorylock.track.Ages;
import advisorylock.track.Contender;
import advisorylock.track.HoldGroup;
import org.jspecify.annotations.Nullable;

/**
 * Writes the fields that a hold has in every answer of the API. What is unknown or unbounded is null.
 *
 * @param ended whether it is from the history, which does not keep who blocked whom
 */
record HoldJson(JsonWriter out, Hold hold, boolean ended) {
    void write(boolean duplicated) {
        HoldGroup group = hold.group();
        Ages ages = group.ages();
        out.field("lock", hold.lock())
                .field("database", hold.key().database())
                .field("key", hold.key().key().text())
                .field("mode", group.mode())
                .decimal("held_age_seconds", Seconds.atLeast(ages.observed()))
                .decimal("held_age_lower_bound_seconds", Seconds.atLeast(ages.lower()))
                .decimal("held_age_upper_bound_seconds", Seconds.atMost(ages.upper()))
                .field("overdue", group.isOverdue())
                .field("duplicated", duplicated)
                .object("holder", () -> holder(group))
                .objects("waiters", group.contention().waiters(), this::contender)
                .objects("pollers", group.contention().pollers(), this::contender);
    }

    private void holder(HoldGroup group) {
        Session session = group.session();
        long age = session.activity().transactionAgeNanos();
        double transactionAge = age == Activity.NO_TRANSACTION_AGE ? Double.NaN : Seconds.atLeast(age);
        session(session)
                .field("state", session.activity().state())
                .decimal("transaction_age_seconds", transactionAge)
                .field("diagnosis", group.diagnosis())
                .field("shared_connection", group.isOnSharedConnection())
                .field("first_statement", ifKnown(group.history().firstStatement()))
                .field("locking_statement", ifKnown(group.history().lockingStatement()))
                .decimal("blocked_age_seconds", blockedAge(hold.blockedAgeNanos()));
        if (ended) {
            out.field("blocked_by", null);
        } else {
            out.texts("blocked_by", hold.graph().blockersOf(session), Session::label);
        }
    }

    private void contender(Contender contender) {
        session(contender.session())
                .field("mode", contender.mode())
                .decimal("wait_age_seconds", Seconds.atLeast(contender.ageNanos()))
                .field("overdue", contender.overdue())
                .decimal("blocked_age_seconds", blockedAge(hold.graph().blockedAgeNanos(contender.session())));
        if (!contender.isWaiter()) {
            out.field("inferred", contender.role() == Contender.Role.INFERRED_POLLER);
        }
    }

    private JsonWriter session(Session session) {
        return out.field("session", session.label())
                .field("user", session.identity().user())
                .field("application", session.identity().application())
                .field("client", session.identity().client())
                .field("statement", session.activity().statement().toString());
    }

    /** Only PostgreSQL shows every wait, so only there does it mean something that none was seen. */
    private double blockedAge(long nanos) {
        return !ended && (nanos > 0 || hold.key().key().isPerDatabase()) ? Seconds.atLeast(nanos) : Double.NaN;
    }

    private static @Nullable String ifKnown(SqlText statement) {
        return statement.isEmpty() ? null : statement.toString();
    }
}
