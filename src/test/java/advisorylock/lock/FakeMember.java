package advisorylock.lock;

import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Evidence.Fact;
import advisorylock.report.MemberReport;
import advisorylock.report.Totals;
import advisorylock.track.Event;
import advisorylock.track.MemberState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A member on a fake clock, for testing the pure core. Time is in whole seconds, and a sample takes none. */
public final class FakeMember {
    public final List<Event> events = new ArrayList<>();
    public Server server =
            new Server(Engine.POSTGRESQL, "18.0", Server.Hosting.OTHER, "a", new Server.Boot(1, 1), true, 1000, 100);
    public List<Problem> problems = List.of();
    public List<Wait> waits = List.of();
    private Settings settings;
    private MemberReport report;

    /** Takes lines of configuration, beside which there is one cluster, {@code db}. */
    public FakeMember(String name, String configuration) {
        settings = settings(configuration);
        report = MemberReport.initial("db", name, settings.clusters().get(0).rules());
        server = new Server(
                Engine.POSTGRESQL, "18.0", Server.Hosting.OTHER, name, new Server.Boot(1, 1), true, 1000, 100);
    }

    public FakeMember(String configuration) {
        this("a:5432", configuration);
    }

    public static Settings settings(String configuration) {
        try {
            Path file = Files.createTempFile("exporter", ".conf");
            try {
                Files.writeString(file, "clusters = [{ name = db, url = \"postgres://u@a\" }]\n" + configuration);
                return new SettingsLoader(file, Map.of(), null).load();
            } finally {
                Files.delete(file);
            }
        } catch (IOException | InvalidConfiguration e) {
            throw new AssertionError(e);
        }
    }

    public static long seconds(long seconds) {
        return TimeUnit.SECONDS.toNanos(seconds);
    }

    public static Session session(long pid, State state, String transaction, long progress) {
        return new Session(
                pid,
                pid,
                1,
                null,
                new Identity("app", "alice", "web", "10.0.0.1"),
                new Activity(state, transaction, Activity.NO_TRANSACTION_AGE, progress, SqlText.NONE));
    }

    public static Session idle(long pid) {
        return session(pid, State.IDLE, "", 1);
    }

    /** Session locks whose holder has provably had them for this many seconds. */
    public static SessionLocks held(Session session, long provenSeconds, long... keys) {
        return claim(
                session,
                Mode.EXCLUSIVE,
                new Evidence(seconds(provenSeconds), Evidence.UNBOUNDED, Set.of(Fact.SESSION_SCOPED)),
                keys);
    }

    public static SessionLocks claim(Session session, Mode mode, Evidence evidence, long... keys) {
        return new SessionLocks(session, mode, new PackedKeys(Key.Form.NUMBER, "", keys), 0, acquisition -> evidence);
    }

    public static Wait waiting(long pid, long key, Mode mode, long seconds) {
        return new Wait(
                session(pid, State.WAITING, "1/1", 1),
                new Wait.ForKey(Key.number(key), mode),
                "first",
                seconds(seconds),
                true);
    }

    public FakeMember sample(long second, SessionLocks... claims) {
        Sample sample = new Sample(
                server,
                seconds(second),
                seconds(second),
                second * 1_000_000,
                List.of(claims),
                waits,
                List.of(),
                Map.of(),
                problems);
        return step(state().afterSample(sample, Instant.ofEpochSecond(second), events::add));
    }

    public FakeMember fail(FakeMember... cluster) {
        List<Problem> refused = List.of(new Problem(Problem.Reason.CONNECT, "refused", "Start it."));
        return step(state().afterFailure(
                        refused,
                        0,
                        Stream.of(cluster).map(FakeMember::state).toList(),
                        settings.sampling().maxSampleAgeNanos(),
                        events::add));
    }

    public FakeMember reload(String configuration) {
        settings = settings(configuration);
        return step(state().withRules(settings.clusters().get(0).rules(), events::add));
    }

    public FakeMember becomes(String id, long epoch, boolean primary) {
        server = new Server(
                server.engine(),
                server.version(),
                server.hosting(),
                id,
                new Server.Boot(epoch, epoch),
                primary,
                server.lockTableCapacity(),
                server.maxConnections());
        return this;
    }

    private FakeMember step(MemberState next) {
        report = report.next(next, settings);
        return this;
    }

    public MemberState state() {
        return report.state();
    }

    public MemberReport report() {
        return report;
    }

    public Totals totals(String lock) {
        return report.findings().orElseThrow().totals(lock);
    }

    public Totals unnamed() {
        return totals("unnamed");
    }

    public List<Event.Type> eventTypes() {
        return events.stream().map(Event::type).toList();
    }
}
