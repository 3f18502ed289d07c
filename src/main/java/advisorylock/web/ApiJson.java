package advisorylock.web;

import advisorylock.config.Endpoint;
import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import advisorylock.report.Advice;
import advisorylock.report.BlockingGraph;
import advisorylock.report.ClusterReport;
import advisorylock.report.Hold;
import advisorylock.report.MemberLocks;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.report.Seconds;
import advisorylock.storage.JsonWriter;
import advisorylock.track.Contention;
import advisorylock.track.EndedHold;
import advisorylock.track.HoldGroup;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The answers of {@code /api/v1/locks} and {@code /api/v1/history}, which the commands print too. */
public final class ApiJson {
    /** ASCII alone, so that no name can do anything to the terminal of someone with curl. */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private ApiJson() {}

    /** Only advice that goes straight to a terminal may name a prepared transaction. */
    public static byte[] locks(Report.Listing listing, boolean forTerminal) {
        return encode(out -> out.objects("locks", listing.rows(), row -> write(out, row, forTerminal))
                .field("omitted", listing.omitted())
                .objects("members", listing.members(), member -> write(out, member))
                .objects("clusters", listing.clusters(), cluster -> write(out, cluster)));
    }

    public static byte[] history(List<EndedHold> history) {
        return encode(out -> out.objects("holds", history, ended -> write(out, ended)));
    }

    private static byte[] encode(Consumer<JsonWriter> fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            JsonWriter.writeObject(FACTORY.createGenerator(bytes), fields);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bytes.write('\n');
        return bytes.toByteArray();
    }

    private static void write(JsonWriter out, Report.Row row, boolean forTerminal) {
        out.field("db_cluster", row.member().cluster())
                .field("member", row.member().name())
                .field("kind", row.hold().group().policy().kind());
        new HoldJson(out, row.hold(), false).write(row.duplicated());
        Advice.on(row, forTerminal).ifPresentOrElse(advice -> write(out, advice), () -> out.field("advice", null));
    }

    private static void write(JsonWriter out, Advice advice) {
        out.object("advice", () -> out.field("summary", advice.summary()).field("statement", advice.statement()));
    }

    private static void write(JsonWriter out, EndedHold ended) {
        HoldGroup group = ended.hold();
        Contention.Peaks peaks = group.contention().peaks();
        out.field("db_cluster", ended.cluster()).field("member", ended.member());
        new HoldJson(out, Hold.firstOf(group, BlockingGraph.EMPTY), true)
                .write(group.status().duplicated());
        out.field("advice", null)
                .field("holds", ended.count())
                .field(
                        "began_at",
                        ended.beganAt().truncatedTo(ChronoUnit.MILLIS).toString())
                .field(
                        "ended_at",
                        ended.endedAt().truncatedTo(ChronoUnit.MILLIS).toString())
                .field("ended_by", ended.endedBy())
                .field("peak_waiters", peaks.waiters())
                .field("peak_pollers", peaks.pollers())
                .decimal("longest_wait_seconds", Seconds.atLeast(peaks.longestWaitNanos()));
    }

    private static void write(JsonWriter out, MemberReport member) {
        Instant sampledAt = member.state().health().lastSuccess();
        double sampledAtSeconds = sampledAt == null ? Double.NaN : Seconds.since1970(sampledAt);
        Optional<Integer> strays = member.locks().map(MemberLocks::waitersWithoutHolder);
        out.field("db_cluster", member.cluster())
                .field("member", member.name())
                .field("up", member.isUp())
                .field("primary", member.server().map(Server::primary).orElse(null))
                .field("engine", member.server().map(Server::engine).orElse(null))
                .field("version", member.server().map(Server::version).orElse(null))
                .decimal("sample_last_success_timestamp_seconds", sampledAtSeconds)
                .field("waiters_without_holder", strays.orElse(null))
                .objects("problems", member.problems(), problem -> write(out, problem));
    }

    private static void write(JsonWriter out, ClusterReport cluster) {
        List<Endpoint> members = cluster.settings().members();
        out.field("db_cluster", cluster.name())
                .texts("configured_members", members, Endpoint::name)
                .objects("problems", cluster.problems(), problem -> write(out, problem));
    }

    private static void write(JsonWriter out, Problem problem) {
        out.field("reason", problem.reason())
                .field("message", problem.message())
                .field("remedy", problem.remedy());
    }
}
