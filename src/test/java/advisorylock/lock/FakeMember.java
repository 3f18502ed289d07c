package advisorylock.lock;

import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Evidence.Fact;
import advisorylock.report.ClusterReport;
import advisorylock.report.LockTracker;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.report.Totals;
import advisorylock.track.EndedHold;
import advisorylock.track.Event;
import advisorylock.track.History;
import advisorylock.track.HoldGroup;
import advisorylock.track.MemberState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A member on a fake clock, for testing the pure core. Time is in whole seconds, and a sample takes none. */
public final class FakeMember {
    public Server server;
    public List<Problem> problems = List.of();
    public List<Wait> waits = List.of();
    public List<Refusal> refusals = List.of();
    public Map<Long, Boolean> stillConnected = Map.of();
    /** How far the exporter's clock is ahead of the server's. */
    public long skewNanos;

    public final List<Event> events;
    public final LockTracker tracker;
    private final List<String> names;
    private final String name;
    private final long[] now;

    /** Takes lines of configuration, beside which there is one cluster, {@code db}. */
    public FakeMember(String name, String configuration) {
        List<Event> heard = new ArrayList<>();
        this.name = name;
        events = heard;
        tracker = new LockTracker(settings(configuration), 1L << 30, 0, (cluster, member, some) -> heard.addAll(some));
        names = new ArrayList<>();
        now = new long[1];
        join();
    }

    public FakeMember(String configuration) {
        this("a:5432", configuration);
    }

    /** Another member of the same cluster. */
    public FakeMember(String name, FakeMember sibling) {
        this.name = name;
        events = sibling.events;
        tracker = sibling.tracker;
        names = sibling.names;
        now = sibling.now;
        join();
    }

    private void join() {
        server = new Server(
                Engine.POSTGRESQL,
                "18.0",
                Server.Hosting.OTHER,
                name,
                new Server.Boot(1_000_000, 1_000_000),
                true,
                1000,
                100);
        names.add(name);
        tracker.setMembers("db", names, now[0]);
    }

    public void leave() {
        names.remove(name);
        tracker.setMembers("db", names, now[0]);
    }

    public static Settings settings(String configuration) {
        try {
            Path file = Files.createTempFile("exporter", ".conf");
            try {
                String cluster = configuration.contains("clusters =")
                        ? ""
                        : "clusters = [{ name = db, url = \"postgres://u@a\" }]\n";
                Files.writeString(file, cluster + configuration);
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
        return session(pid, state, transaction, progress, "web");
    }

    public static Session session(long pid, State state, String transaction, long progress, String application) {
        return new Session(
                pid,
                pid,
                1,
                null,
                new Identity("app", "alice", application, "10.0.0.1"),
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

    /** Locks of a session that is running a statement in this transaction, which proves nothing. */
    public static SessionLocks inTransaction(long pid, long transaction, long... keys) {
        return claim(
                session(pid, State.ACTIVE, "3/" + transaction, transaction + 1),
                Mode.EXCLUSIVE,
                new Evidence(0, Evidence.UNBOUNDED, Set.of()),
                keys);
    }

    public static SessionLocks claim(Session session, Mode mode, Evidence evidence, long... keys) {
        return new SessionLocks(session, mode, new PackedKeys(Key.Form.NUMBER, "", keys), 0, acquisition -> evidence);
    }

    public static SessionLocks truncated(SessionLocks listed, int omitted) {
        return new SessionLocks(listed.session(), listed.mode(), listed.acquisitions(), omitted, listed.evidence());
    }

    public static Wait waiting(long pid, long key, Mode mode, long seconds) {
        return new Wait(
                session(pid, State.WAITING, "1/1", 1),
                new Wait.ForKey(Key.number(key), mode),
                "first",
                seconds(seconds),
                true);
    }

    /** A try that was refused just now. The key is null for a bound parameter. */
    public static Refusal refused(long pid, long attempt, Key key) {
        return new Refusal(session(pid, State.IDLE, "", attempt, "deploy"), Key.Form.NUMBER, key, Mode.EXCLUSIVE, 0, 0);
    }

    public FakeMember sample(long second, SessionLocks... held) {
        return sampleAt(seconds(second), held);
    }

    public FakeMember sampleAt(long serverNanos, SessionLocks... held) {
        now[0] = serverNanos + skewNanos;
        Sample sample = new Sample(
                server, now[0], now[0], serverNanos / 1000, List.of(held), waits, refusals, stillConnected, problems);
        tracker.recordSample("db", name, sample, Instant.EPOCH.plusNanos(now[0]));
        return this;
    }

    public FakeMember fail() {
        tracker.recordFailure(
                "db", name, List.of(new Problem(Problem.Reason.CONNECT, "refused", "Start it.")), 0, now[0]);
        return this;
    }

    public FakeMember reload(String configuration) {
        tracker.configure(settings(configuration));
        return this;
    }

    public FakeMember becomes(String id, long bootSecond, boolean primary) {
        Server.Boot boot = new Server.Boot(bootSecond * 1_000_000, bootSecond * 1_000_000);
        server = new Server(
                server.engine(),
                server.version(),
                server.hosting(),
                id,
                boot,
                primary,
                server.lockTableCapacity(),
                server.maxConnections());
        return this;
    }

    /** As of the cluster's latest sample. */
    public Report fleet() {
        return tracker.report(now[0]);
    }

    public ClusterReport cluster() {
        return fleet().clusters().get(0);
    }

    public MemberReport report() {
        return Stream.concat(cluster().members().stream(), cluster().departed().stream())
                .filter(member -> member.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    public MemberState state() {
        return report().state();
    }

    public List<HoldGroup> groups() {
        return state().locks().groups();
    }

    public Totals totals(String lock) {
        return report().locks().orElseThrow().totals(lock);
    }

    public Totals unnamed() {
        return totals("unnamed");
    }

    /** Each as its kind, with its key if it has one. */
    public List<String> verdicts() {
        return fleet().verdicts(cluster(), report()).stream()
                .map(verdict -> Text.lower(verdict.kind())
                        + (verdict.key() == null
                                ? ""
                                : " " + verdict.key().key().text()))
                .toList();
    }

    public List<EndedHold> history() {
        return tracker.history("", "", History.SIZE);
    }

    /** Each event's type, or an interruption's cause. */
    public List<String> eventTypes() {
        return events.stream()
                .map(event -> event instanceof Event.Interrupted lost
                        ? Text.lower(lost.cause())
                        : event.getClass().getSimpleName().toLowerCase(Locale.ROOT))
                .toList();
    }
}
