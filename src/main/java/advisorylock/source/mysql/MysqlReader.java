package advisorylock.source.mysql;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.lock.Refusal;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.source.ErrorClassifier;
import advisorylock.source.LockReader;
import advisorylock.source.SampleFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Samples MySQL or MariaDB with a few flat queries. Joining them on the server costs far more. */
final class MysqlReader implements LockReader {

    /** What is remembered of a server's sessions. It outlasts a connection, but not a restart of the server. */
    private record Memory(LockScanner scanner, HiddenHolders hiddenHolders, SessionLookup sessions) {
        Memory() {
            this(new LockScanner(), new HiddenHolders(), new SessionLookup());
        }
    }

    /** The sessions of a sample by thread, with what they were found to be doing. */
    private record Activities(
            Map<Long, SessionDetails> sessions, Map<Long, MetadataWaits.Blocked> blocked, List<Refusal> refusals) {}

    private final Clock clock;
    private final RestartDetector restarts;
    private Memory memory;
    private @Nullable ConnectionInfo prepared;

    MysqlReader(Clock clock, @Nullable MysqlReader previous) {
        this.clock = clock;
        restarts = previous == null ? new RestartDetector() : previous.restarts;
        memory = previous == null ? new Memory() : previous.memory;
    }

    @Override
    public Sample read(Connection connection, SampleRequest request) throws SQLException, SampleFailure {
        ServerStatus status = readStatus(connection, request);
        long startedAt = clock.nowNanos();
        ConnectionInfo info = requireNonNull(prepared);
        Instruments instruments = new Instruments(info, status.consumersOff());

        LockScan scan = memory.scanner.scan(info, request);
        if (!scan.sawCanary()) {
            memory.hiddenHolders.checkRulesAgain();
            throw new SampleFailure(explainBlindness(instruments), restarts.server());
        }
        List<HiddenHolders.Hold> hidden =
                memory.hiddenHolders.find(info, scan, request.rules(), restarts.hasLostRecords());
        Activities activities = readActivities(instruments, scan, hidden, request, startedAt);
        Map<Long, Boolean> stillConnected = readStillConnected(info.schema(), request.watched());
        long finishedAt = clock.nowNanos();

        List<Problem> problems = instruments.explainMissingDetail(memory.sessions.statementsAreTimed());
        if (restarts.hasLostRecords()) {
            problems.add(instruments.outOfRoom());
        }
        if (!hidden.isEmpty()) {
            problems.add(HiddenHolders.problem());
        }
        info.schema().missingGrants().ifPresent(problems::add);
        if (scan.isTruncated()) {
            problems.add(Problem.truncated(request.maxLocks()));
        }
        long serverClockMicros = status.clockMicros() + TimeUnit.NANOSECONDS.toMicros(finishedAt - startedAt);
        SampleBuilder builder = new SampleBuilder(scan, activities.sessions, activities.blocked);
        return new Sample(
                restarts.server(),
                startedAt,
                finishedAt,
                serverClockMicros,
                builder.held(hidden, restarts.uptimeAtMostNanos(serverClockMicros)),
                builder.waits(),
                activities.refusals,
                stillConnected,
                problems);
    }

    @Override
    public List<String> remarks(Connection connection, Endpoint endpoint, int membersConfigured) throws SQLException {
        if (prepared == null) {
            return List.of();
        }
        prepared.schema().use(connection);
        return CheckRemarks.find(prepared, endpoint, membersConfigured);
    }

    /** Behind a proxy, or on Aurora, a connection can outlive its session and its server. It is then set up anew. */
    private ServerStatus readStatus(Connection connection, SampleRequest request) throws SQLException, SampleFailure {
        ConnectionInfo info = prepared;
        if (info != null && info.matches(request)) {
            info.schema().use(connection);
            ServerStatus status = observeServer(info);
            if (prepared != null) {
                return status;
            }
        }
        prepared = null;
        info = ConnectionInfo.prepare(connection, request);
        ServerStatus status = observeServer(info);
        prepared = info;
        return status;
    }

    private ServerStatus observeServer(ConnectionInfo info) throws SQLException {
        info.schema().retryRequiredPrivileges();
        ServerStatus status = ServerStatus.read(info);

        boolean restarted = restarts.observe(info.server(status), status.lostRecords());
        if (restarted) {
            memory = new Memory();
        }
        if (restarted || status.connectionId() != info.connectionId()) {
            prepared = null;
        }
        return status;
    }

    private List<Problem> explainBlindness(Instruments instruments) throws SQLException {
        List<Problem> problems = new ArrayList<>(instruments.explainBlindness());
        if (restarts.hasLostRecords()) {
            problems.add(instruments.outOfRoom());
        }
        instruments.info().schema().missingGrants().ifPresent(problems::add);
        if (problems.isEmpty()) {
            // The table has filled up since its counters were read, or the session was replaced during the sample.
            observeServer(instruments.info());
            problems.add(
                    prepared == null
                            ? ErrorClassifier.connect("the exporter's session was replaced during the sample")
                            : instruments.outOfRoom());
        }
        return problems;
    }

    private Activities readActivities(
            Instruments instruments,
            LockScan scan,
            List<HiddenHolders.Hold> hidden,
            SampleRequest request,
            long scanStartedAt)
            throws SQLException {
        ConnectionInfo info = instruments.info();
        Map<Long, Long> newestOrders = new HashMap<>();
        scan.pending().keySet().forEach(thread -> newestOrders.put(thread, 0L));
        scan.held()
                .forEach((holder, held) ->
                        newestOrders.merge(holder.thread(), held.locks().newestOrder(), Math::max));
        List<Long> hiddenIds =
                hidden.stream().map(HiddenHolders.Hold::connectionId).toList();
        SessionLookup.Found found = memory.sessions.read(
                instruments, new SessionLookup.Wanted(newestOrders, hiddenIds, request.findRefusals(), false));
        Map<Long, SessionDetails> sessions = found.sessions();
        RefusalFinder refusals = new RefusalFinder(
                info, scan, request.findRefusals() ? found.statements() : Map.of(), clock.nowNanos() - scanStartedAt);

        List<SessionDetails> holders = new ArrayList<>(sessions.values());
        holders.removeIf(session -> scan.pending().containsKey(session.thread()));
        Map<Long, MetadataWaits.Blocked> blocked = MetadataWaits.find(info.schema(), holders);

        Map<Long, Long> others = new HashMap<>();
        blocked.values().forEach(wait -> wait.blockers().forEach(thread -> others.put(thread, 0L)));
        others.keySet().removeAll(sessions.keySet());
        refusals.suspects().forEach(thread -> others.put(thread, newestOrders.getOrDefault(thread, 0L)));
        var wanted = new SessionLookup.Wanted(others, List.of(), false, !blocked.isEmpty());
        Map<Long, SessionDetails> reread = others.isEmpty()
                ? Map.of()
                : memory.sessions.read(instruments, wanted).sessions();
        reread.forEach(sessions::putIfAbsent);
        memory.sessions.forgetAllBut(sessions.keySet());
        if (info.schema().isDenied(Privilege.THREADS)) {
            newestOrders.keySet().forEach(thread -> sessions.putIfAbsent(thread, SessionDetails.hidden(thread)));
        }
        return new Activities(
                sessions, blocked, refusals.confirm(reread, restarts.hasLostRecords() || !hidden.isEmpty()));
    }

    /** A server never gives a thread's id to another session. Empty if the account may not read about threads. */
    private static Map<Long, Boolean> readStillConnected(PerformanceSchema schema, List<Session> watched)
            throws SQLException {
        if (watched.isEmpty()) {
            return Map.of();
        }
        Map<Long, Boolean> connected = new HashMap<>();
        watched.forEach(session -> connected.put(session.slot(), false));
        String condition = PerformanceSchema.in("THREAD_ID", connected.keySet())
                + " AND PROCESSLIST_COMMAND NOT IN ('Quit', 'Killed')";
        schema.select(Privilege.THREADS, condition, row -> connected.put(row.getLong(1), true));
        return schema.isDenied(Privilege.THREADS) ? Map.of() : connected;
    }
}
