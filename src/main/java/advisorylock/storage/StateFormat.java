package advisorylock.storage;

import advisorylock.lock.Engine;
import advisorylock.lock.Server;
import advisorylock.report.TrackerState;
import advisorylock.track.EndedHold;
import advisorylock.track.Event;
import advisorylock.track.SavedLocks;
import advisorylock.track.UnnamedLockUsage;
import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The saved state as JSON, in the file and between peers. Durations and moments are in nanoseconds. Every later release
 * must read each version of this format: the tests keep a sample of each.
 */
public final class StateFormat {
    private static final int VERSION = 1;
    /** A state takes several times its size in memory while it is read. */
    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxDocumentLength(MOST_BYTES)
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNestingDepth(20)
                    .build())
            .build();

    private StateFormat() {}

    /** Leaves the stream open. */
    public static void write(TrackerState state, OutputStream bytes) throws IOException {
        Consumer<JsonWriter> fields = out -> out.field("version", VERSION)
                .objects("members", state.members(), member -> write(out, member))
                .objects("history", state.history(), ended -> write(out, ended))
                .object("usage", () -> UsageFormat.write(out, state.usage()));
        JsonWriter.writeObject(FACTORY.createGenerator(bytes), fields);
    }

    private static void write(JsonWriter out, TrackerState.Member member) {
        SavedLocks locks = member.locks();
        Server server = locks.server();
        out.field("db_cluster", member.cluster())
                .field("member", member.name())
                .field("engine", server.engine())
                .field("server_id", server.id())
                .field("boot_earliest_micros", server.boot().earliestMicros())
                .field("boot_latest_micros", server.boot().latestMicros())
                .field("primary", server.primary())
                .field("sample_started_at", locks.startedAtNanos())
                .field("sample_finished_at", locks.finishedAtNanos())
                .field("server_clock_micros", locks.serverClockMicros())
                .objects("holds", locks.groups(), group -> HoldFormat.write(out, group));
    }

    private static void write(JsonWriter out, EndedHold ended) {
        out.field("db_cluster", ended.cluster())
                .field("member", ended.member())
                .field("count", ended.count())
                .field("ended_by", ended.endedBy())
                .field("ended_at", ended.endedAt().toString());
        HoldFormat.write(out, ended.hold());
    }

    /** Keeps only the wanted clusters, since a peer may watch many others. No error quotes any of the bytes. */
    public static TrackerState read(InputStream bytes, Predicate<String> wantedCluster) throws IOException {
        try (JsonParser json = FACTORY.createParser(bytes)) {
            expect(json.nextToken() == JsonToken.START_OBJECT && "version".equals(json.nextFieldName()));
            long version = json.nextLongValue(0);
            if (version > VERSION) {
                throw new StreamCorruptedException("a newer release wrote it, in format " + version);
            }
            expect(version == VERSION);
            List<TrackerState.Member> members = readList(json, "members", wantedCluster, StateFormat::member);
            List<EndedHold> history = readList(json, "history", wantedCluster, StateFormat::endedHold);
            expect("usage".equals(json.nextFieldName()) && json.nextToken() == JsonToken.START_OBJECT);
            UnnamedLockUsage.Saved usage = UsageFormat.read(JsonObject.read(json));
            expect(json.nextToken() == JsonToken.END_OBJECT);
            return new TrackerState(members, history, usage);
        } catch (StreamConstraintsException e) {
            throw new StreamCorruptedException("it is too large for the exporter's memory, or damaged");
        } catch (JacksonException | CharConversionException | RuntimeException e) {
            throw damaged();
        }
    }

    /** One element at a time, so that only one is ever in memory twice. */
    private static <T> List<T> readList(
            JsonParser json, String name, Predicate<String> wantedCluster, Function<JsonObject, T> reader)
            throws IOException {
        expect(name.equals(json.nextFieldName()) && json.nextToken() == JsonToken.START_ARRAY);
        List<T> elements = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            JsonObject element = JsonObject.read(json);
            if (wantedCluster.test(element.text("db_cluster"))) {
                elements.add(reader.apply(element));
            }
        }
        return elements;
    }

    private static TrackerState.Member member(JsonObject in) {
        Server.Boot boot = new Server.Boot(in.whole("boot_earliest_micros"), in.whole("boot_latest_micros"));
        Engine engine = in.constant("engine", Engine.class);
        Server server =
                new Server(engine, "", Server.Hosting.OTHER, in.text("server_id"), boot, in.is("primary"), 0, 0);
        SavedLocks locks = new SavedLocks(
                server,
                in.whole("sample_started_at"),
                in.whole("sample_finished_at"),
                in.whole("server_clock_micros"),
                in.objects("holds", HoldFormat::read));
        return new TrackerState.Member(in.text("db_cluster"), in.text("member"), locks);
    }

    private static EndedHold endedHold(JsonObject in) {
        return new EndedHold(
                in.text("db_cluster"),
                in.text("member"),
                HoldFormat.read(in),
                in.count("count"),
                in.constant("ended_by", Event.EndedBy.class),
                in.moment("ended_at"));
    }

    private static void expect(boolean condition) throws StreamCorruptedException {
        if (!condition) {
            throw damaged();
        }
    }

    private static StreamCorruptedException damaged() {
        return new StreamCorruptedException("it is damaged");
    }
}
