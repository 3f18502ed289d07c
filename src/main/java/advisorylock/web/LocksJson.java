package advisorylock.web;

import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import advisorylock.lock.Session;
import advisorylock.lock.Text;
import advisorylock.report.Hold;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.report.Seconds;
import advisorylock.report.Waiter;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;

/** The shape of {@code /api/v1/locks} and of {@code locks --json}. */
public final class LocksJson {

    /** ASCII alone, so that no name can do anything to the terminal of someone with curl. */
    private static final JsonFactory FACTORY =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final JsonGenerator json;

    private LocksJson(JsonGenerator json) {
        this.json = json;
    }

    public static byte[] encode(Report.Listing listing) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
            new LocksJson(json).write(listing);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private void write(Report.Listing listing) throws IOException {
        json.writeStartObject();
        json.writeArrayFieldStart("locks");
        for (Report.Row row : listing.rows()) {
            lock(row);
        }
        json.writeEndArray();
        json.writeNumberField("omitted", listing.omitted());
        json.writeArrayFieldStart("members");
        for (MemberReport member : listing.members()) {
            member(member);
        }
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
    }

    private void lock(Report.Row row) throws IOException {
        Hold hold = row.hold();
        start(row.member());
        json.writeStringField("lock", hold.lock());
        json.writeStringField("database", hold.resource().database());
        json.writeStringField("key", hold.acquisition().key().text());
        json.writeStringField("mode", Text.lower(hold.group().mode()));
        seconds("held_age_seconds", Seconds.atLeast(hold.ages().observed()));
        seconds("held_age_lower_bound_seconds", Seconds.atLeast(hold.ages().lower()));
        seconds("held_age_upper_bound_seconds", Seconds.atMost(hold.ages().upper()));
        json.writeBooleanField("overdue", hold.group().isOverdue());
        json.writeBooleanField("duplicated", row.duplicated());

        json.writeObjectFieldStart("holder");
        session(hold.group().session());
        json.writeStringField(
                "state", Text.lower(hold.group().session().activity().state()));
        json.writeStringField("diagnosis", Text.lower(hold.group().diagnosis()));
        if (hold.acquisition().key().isPerDatabase()) {
            seconds("blocked_age_seconds", Seconds.atLeast(hold.blockedAge()));
        }
        json.writeEndObject();

        json.writeArrayFieldStart("waiters");
        for (Waiter waiter : hold.waiters()) {
            json.writeStartObject();
            session(waiter.session());
            json.writeStringField("mode", Text.lower(waiter.mode()));
            seconds("wait_age_seconds", Seconds.atLeast(waiter.age()));
            json.writeBooleanField("overdue", waiter.overdue());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private void session(Session session) throws IOException {
        json.writeStringField("session", session.label());
        json.writeStringField("user", session.identity().user());
        json.writeStringField("application", session.identity().application());
        json.writeStringField("client", session.identity().client());
        json.writeStringField("statement", session.activity().statement().toString());
    }

    private void member(MemberReport member) throws IOException {
        start(member);
        json.writeBooleanField("up", member.isUp());
        json.writeObjectField("primary", member.server().map(Server::primary).orElse(null));
        json.writeStringField(
                "engine",
                member.server().map(server -> Text.lower(server.engine())).orElse(null));
        json.writeStringField("version", member.server().map(Server::version).orElse(null));
        Instant sampledAt = member.state().health().lastSuccess();
        seconds(
                "sample_last_success_timestamp_seconds",
                sampledAt == null ? Double.NaN : sampledAt.toEpochMilli() / 1000.0);
        json.writeArrayFieldStart("problems");
        for (Problem problem : member.problems()) {
            json.writeStartObject();
            json.writeStringField("reason", Text.lower(problem.reason()));
            json.writeStringField("message", problem.message());
            json.writeStringField("remedy", problem.remedy());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private void start(MemberReport member) throws IOException {
        json.writeStartObject();
        json.writeStringField("db_cluster", member.cluster());
        json.writeStringField("member", member.name());
    }

    /** JSON has no infinity, so what is unbounded or unknown is null. */
    private void seconds(String name, double value) throws IOException {
        json.writeFieldName(name);
        if (Double.isFinite(value)) {
            json.writeNumber(BigDecimal.valueOf(value).toPlainString());
        } else {
            json.writeNull();
        }
    }
}
