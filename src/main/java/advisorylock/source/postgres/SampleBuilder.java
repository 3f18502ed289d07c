package advisorylock.source.postgres;

import static java.util.Objects.requireNonNull;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Acquisition;
import advisorylock.lock.Engine;
import advisorylock.lock.Evidence;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.Wait;
import advisorylock.source.postgres.FollowUpQueries.Prepared;
import advisorylock.source.postgres.LockRows.Held;
import advisorylock.source.postgres.LockRows.Waiting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the answers of the queries into a {@link Sample}. */
final class SampleBuilder {
    private final LockRows rows;
    private final FollowUpQueries followUps;
    private final LockingStatements lockingStatements;
    private final Sessions sessions;

    private record HolderId(long slot, Mode mode, Key.Form form) {}

    SampleBuilder(LockRows rows, FollowUpQueries followUps, OidNames names, LockingStatements lockingStatements) {
        this.rows = rows;
        this.followUps = followUps;
        this.lockingStatements = lockingStatements;
        this.sessions = new Sessions(rows, followUps, names);
    }

    /** Adds to the problems if the sample is truncated. */
    Sample build(String version, SampleRequest request, List<Problem> problems) {
        List<SessionLocks> held = new ArrayList<>(rows.held().size());
        boolean truncated = false;
        boolean mayRepeat = false;
        for (Held row : rows.held()) {
            SessionLocks locks = locksOf(row);
            if (locks != null) {
                held.add(locks);
                truncated |= locks.omitted() > 0;
                mayRepeat |= locks.session().slot() != row.pid() || locks.form() == Key.Form.EXTENSION;
            }
        }
        if (truncated) {
            problems.add(Problem.truncated(request.maxLocks()));
        }
        return new Sample(
                server(version),
                rows.startedAtNanos(),
                rows.finishedAtNanos(),
                rows.server().nowMicros(),
                mayRepeat ? merged(held) : held,
                waits(),
                request.findRefusals() ? RefusalFinder.find(rows, followUps.backends(), sessions) : List.of(),
                stillConnected(request.watched()),
                problems);
    }

    /** A crash of a backend restarts the checkpointer, but leaves the server's start time as it was. */
    private Server server(String version) {
        LockRows.ServerRow server = rows.server();
        long recoveredMicros = rows.checkpointerStartMicros();
        return new Server(
                Engine.POSTGRESQL,
                version,
                Server.Hosting.OTHER,
                Long.toString(server.startMicros()),
                recoveredMicros == 0
                        ? new Server.Boot(server.startMicros(), Long.MAX_VALUE)
                        : new Server.Boot(recoveredMicros, recoveredMicros),
                server.primary(),
                server.lockTableCapacity(),
                server.maxConnections());
    }

    /** Null if the owner has ended since the locks were read. */
    private @Nullable SessionLocks locksOf(Held held) {
        if (held.pid() == 0) {
            Prepared prepared = followUps.preparedOwner(held);
            if (prepared == null) {
                return null;
            }
            Evidence evidence = HoldEvidence.of(prepared, rows);
            return locksOf(held, sessions.of(prepared), acquisition -> evidence);
        }
        Session session = sessions.of(held.pid());
        if (session == null) {
            return null;
        }
        Backend backend = requireNonNull(followUps.backend(held.pid()));
        Evidence evidence = HoldEvidence.of(backend, sessions.waitOf(held.pid()), rows);
        return locksOf(held, session, lockingStatements.addTo(evidence, held, backend));
    }

    private static SessionLocks locksOf(Held held, Session session, Function<Acquisition, Evidence> evidence) {
        return new SessionLocks(
                session, held.mode(), held.keys(), held.count() - held.keys().size(), evidence);
    }

    /** A leader and its parallel workers are one holder, and may all show one key. */
    private static List<SessionLocks> merged(List<SessionLocks> held) {
        Map<HolderId, SessionLocks> merged = new HashMap<>();
        for (SessionLocks locks : held) {
            merged.merge(new HolderId(locks.session().slot(), locks.mode(), locks.form()), locks, SampleBuilder::union);
        }
        return List.copyOf(merged.values());
    }

    /** A worker may be younger than its leader's locks, so the wider upper bound is kept. */
    private static SessionLocks union(SessionLocks first, SessionLocks second) {
        SessionLocks older = atMostNanos(first) >= atMostNanos(second) ? first : second;
        Stream<Acquisition> keys = Stream.concat(first.acquisitions().stream(), second.acquisitions().stream());
        int omitted = first.omitted() + second.omitted();
        return new SessionLocks(older.session(), older.mode(), keys.distinct().toList(), omitted, older.evidence());
    }

    private static long atMostNanos(SessionLocks locks) {
        return locks.evidence().apply(locks.acquisitions().get(0)).atMostNanos();
    }

    private List<Wait> waits() {
        List<Wait> waits = new ArrayList<>(rows.waiting().size());
        for (Waiting wait : rows.waiting()) {
            Session session = sessions.of(wait.pid());
            if (session != null) {
                waits.add(new Wait(
                        session,
                        wait.key().isEmpty()
                                ? new Wait.BehindSessions(sessions.blockersOf(wait))
                                : new Wait.ForKey(wait.key().get(0).key(), wait.mode()),
                        wait.target() + " " + wait.transaction() + " "
                                + (wait.startMicros() == 0 ? session.activity().progress() : wait.startMicros()),
                        BlockerTracer.waitedAtMostNanos(rows, wait, followUps.backend(wait.pid())),
                        wait.startMicros() != 0));
            }
        }
        return waits;
    }

    private Map<Long, Boolean> stillConnected(List<Session> watched) {
        Map<Long, Boolean> connected = new HashMap<>();
        for (Session earlier : watched) {
            if (earlier.isPrepared()) {
                connected.put(earlier.slot(), rows.preparedXidByTransaction().containsValue(earlier.id()));
            } else if (followUps.isComplete()) {
                Session now = sessions.of(earlier.slot());
                connected.put(
                        earlier.slot(), now != null && now.slot() == earlier.slot() && earlier.isContinuedBy(now));
            }
        }
        return connected;
    }
}
