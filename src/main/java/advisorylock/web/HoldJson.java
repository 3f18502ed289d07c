package advisorylock.web;

import advisorylock.lock.Activity;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import advisorylock.lock.Text;
import advisorylock.report.Advice;
import advisorylock.report.BlockingGraph;
import advisorylock.report.Hold;
import advisorylock.report.Seconds;
import advisorylock.track.Contender;
import advisorylock.track.HoldGroup;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** Writes the fields that a hold has in every answer of the API. What is unknown or unbounded is null. */
final class HoldJson {
    private final JsonGenerator json;

    HoldJson(JsonGenerator json) {
        this.json = json;
    }

    void writeCurrent(Hold hold, boolean duplicated, Optional<Advice> advice) throws IOException {
        write(hold, duplicated, advice, false);
    }

    /** The history does not keep who blocked whom. */
    void writeEnded(HoldGroup group) throws IOException {
        write(Hold.firstOf(group, BlockingGraph.EMPTY), group.status().duplicated(), Optional.empty(), true);
    }

    private void write(Hold hold, boolean duplicated, Optional<Advice> advice, boolean ended) throws IOException {
        HoldGroup group = hold.group();
        json.writeStringField("lock", hold.lock());
        json.writeStringField("database", hold.key().database());
        json.writeStringField("key", hold.key().key().text());
        json.writeStringField("mode", Text.lower(group.mode()));
        seconds("held_age_seconds", Seconds.atLeast(hold.ages().observed()));
        seconds("held_age_lower_bound_seconds", Seconds.atLeast(hold.ages().lower()));
        seconds("held_age_upper_bound_seconds", Seconds.atMost(hold.ages().upper()));
        json.writeBooleanField("overdue", group.isOverdue());
        json.writeBooleanField("duplicated", duplicated);
        holder(hold, ended);
        contenders("waiters", group.contention().waiters(), hold, ended);
        contenders("pollers", group.contention().pollers(), hold, ended);
        json.writeFieldName("advice");
        if (advice.isEmpty()) {
            json.writeNull();
        } else {
            json.writeStartObject();
            json.writeStringField("summary", advice.get().summary());
            json.writeStringField("statement", advice.get().statement());
            json.writeEndObject();
        }
    }

    private void holder(Hold hold, boolean ended) throws IOException {
        HoldGroup group = hold.group();
        json.writeObjectFieldStart("holder");
        sessionAndState(group.session());
        json.writeStringField("diagnosis", Text.lower(group.diagnosis()));
        json.writeBooleanField("shared_connection", group.isOnSharedConnection());
        statementOrNull("first_statement", group.history().firstStatement());
        statementOrNull("locking_statement", group.history().lockingStatement());
        blockedAge(hold.blockedAgeNanos(), hold, ended);
        json.writeFieldName("blocked_by");
        if (ended) {
            json.writeNull();
        } else {
            json.writeStartArray();
            for (Session blocker : hold.graph().blockersOf(group.session())) {
                json.writeString(blocker.label());
            }
            json.writeEndArray();
        }
        json.writeEndObject();
    }

    /** Only PostgreSQL shows every wait, so only there does it mean something that none was seen. */
    private void blockedAge(long nanos, Hold hold, boolean ended) throws IOException {
        boolean known = !ended && (nanos > 0 || hold.key().key().isPerDatabase());
        seconds("blocked_age_seconds", known ? Seconds.atLeast(nanos) : Double.NaN);
    }

    private void contenders(String name, List<Contender> contenders, Hold hold, boolean ended) throws IOException {
        json.writeArrayFieldStart(name);
        for (Contender contender : contenders) {
            json.writeStartObject();
            session(contender.session());
            json.writeStringField("mode", Text.lower(contender.mode()));
            seconds("wait_age_seconds", Seconds.atLeast(contender.ageNanos()));
            json.writeBooleanField("overdue", contender.overdue());
            blockedAge(hold.graph().blockedAgeNanos(contender.session()), hold, ended);
            if (!contender.isWaiter()) {
                json.writeBooleanField("inferred", contender.role() == Contender.Role.INFERRED_POLLER);
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void sessionAndState(Session session) throws IOException {
        session(session);
        json.writeStringField("state", Text.lower(session.activity().state()));
        long age = session.activity().transactionAgeNanos();
        seconds("transaction_age_seconds", age == Activity.NO_TRANSACTION_AGE ? Double.NaN : Seconds.atLeast(age));
    }

    private void session(Session session) throws IOException {
        json.writeStringField("session", session.label());
        json.writeStringField("user", session.identity().user());
        json.writeStringField("application", session.identity().application());
        json.writeStringField("client", session.identity().client());
        json.writeStringField("statement", session.activity().statement().toString());
    }

    private void statementOrNull(String name, SqlText statement) throws IOException {
        json.writeStringField(name, statement.isEmpty() ? null : statement.toString());
    }

    /** JSON has no infinity. */
    void seconds(String name, double value) throws IOException {
        json.writeFieldName(name);
        if (Double.isFinite(value)) {
            json.writeNumber(BigDecimal.valueOf(value).toPlainString());
        } else {
            json.writeNull();
        }
    }
}
