package advisorylock.web;

import advisorylock.config.Endpoint;
import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import advisorylock.lock.Text;
import advisorylock.report.Advice;
import advisorylock.report.ClusterReport;
import advisorylock.report.MemberLocks;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.report.Seconds;
import advisorylock.track.Contention;
import advisorylock.track.EndedHold;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The answers of {@code /api/v1/locks} and {@code /api/v1/history}, which the commands print too. */
public final class ApiJson {
    /** ASCII alone, so that no name can do anything to the terminal of someone with curl. */
    private static final JsonFactory FACTORY =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final JsonGenerator json;
    private final HoldJson holds;

    private interface Body {
        void write(ApiJson answer) throws IOException;
    }

    private ApiJson(JsonGenerator json) {
        this.json = json;
        this.holds = new HoldJson(json);
    }

    /** Only advice that goes straight to a terminal may name a prepared transaction. */
    public static byte[] locks(Report.Listing listing, boolean forTerminal) {
        return encode(answer -> answer.writeLocks(listing, forTerminal));
    }

    public static byte[] history(List<EndedHold> ended) {
        return encode(answer -> answer.writeHistory(ended));
    }

    private static byte[] encode(Body body) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
            json.writeStartObject();
            body.write(new ApiJson(json));
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private void writeLocks(Report.Listing listing, boolean forTerminal) throws IOException {
        json.writeArrayFieldStart("locks");
        for (Report.Row row : listing.rows()) {
            start(row.member().cluster(), row.member().name());
            json.writeStringField("kind", Text.lower(row.hold().group().policy().kind()));
            holds.writeCurrent(row.hold(), row.duplicated(), Advice.on(row, forTerminal));
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeNumberField("omitted", listing.omitted());
        json.writeArrayFieldStart("members");
        for (MemberReport member : listing.members()) {
            member(member);
        }
        json.writeEndArray();
        json.writeArrayFieldStart("clusters");
        for (ClusterReport cluster : listing.clusters()) {
            json.writeStartObject();
            json.writeStringField("db_cluster", cluster.name());
            json.writeArrayFieldStart("configured_members");
            for (Endpoint member : cluster.settings().members()) {
                json.writeString(member.name());
            }
            json.writeEndArray();
            problems(cluster.problems());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeHistory(List<EndedHold> history) throws IOException {
        json.writeArrayFieldStart("holds");
        for (EndedHold ended : history) {
            Contention.Peaks peaks = ended.hold().contention().peaks();
            start(ended.cluster(), ended.member());
            holds.writeEnded(ended.hold());
            json.writeNumberField("holds", ended.count());
            json.writeStringField(
                    "began_at", ended.beganAt().truncatedTo(ChronoUnit.MILLIS).toString());
            json.writeStringField(
                    "ended_at", ended.endedAt().truncatedTo(ChronoUnit.MILLIS).toString());
            json.writeStringField("ended_by", Text.lower(ended.endedBy()));
            json.writeNumberField("peak_waiters", peaks.waiters());
            json.writeNumberField("peak_pollers", peaks.pollers());
            holds.seconds("longest_wait_seconds", Seconds.atLeast(peaks.longestWaitNanos()));
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void member(MemberReport member) throws IOException {
        start(member.cluster(), member.name());
        json.writeBooleanField("up", member.isUp());
        json.writeObjectField("primary", member.server().map(Server::primary).orElse(null));
        json.writeStringField(
                "engine",
                member.server().map(server -> Text.lower(server.engine())).orElse(null));
        json.writeStringField("version", member.server().map(Server::version).orElse(null));
        Instant sampledAt = member.state().health().lastSuccess();
        holds.seconds(
                "sample_last_success_timestamp_seconds",
                sampledAt == null ? Double.NaN : sampledAt.toEpochMilli() / 1000.0);
        json.writeObjectField(
                "waiters_without_holder",
                member.locks().map(MemberLocks::waitersWithoutHolder).orElse(null));
        problems(member.problems());
        json.writeEndObject();
    }

    private void problems(List<Problem> problems) throws IOException {
        json.writeArrayFieldStart("problems");
        for (Problem problem : problems) {
            json.writeStartObject();
            json.writeStringField("reason", Text.lower(problem.reason()));
            json.writeStringField("message", problem.message());
            json.writeStringField("remedy", problem.remedy());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void start(String cluster, String member) throws IOException {
        json.writeStartObject();
        json.writeStringField("db_cluster", cluster);
        json.writeStringField("member", member);
    }
}
