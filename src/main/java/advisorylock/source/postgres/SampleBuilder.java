package advisorylock.source.postgres;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Activity;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Engine;
import advisorylock.lock.Evidence;
import advisorylock.lock.Evidence.Fact;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.SqlText;
import advisorylock.lock.Wait;
import advisorylock.source.postgres.LockRows.Backend;
import advisorylock.source.postgres.LockRows.Group;
import advisorylock.source.postgres.LockRows.WaitOrPrepared;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads sessions, and what is proved about their holds, out of a snapshot. */
final class SampleBuilder {
    private static final long MICROS_1970_TO_2000 = 946_684_800_000_000L;
    private static final long JUST_NOW = TimeUnit.SECONDS.toNanos(1);
    private static final Pattern LOCK_CALL = Pattern.compile("advisory", Pattern.CASE_INSENSITIVE);

    private record Holder(Session session, Evidence evidence) {}

    private record ClaimId(long slot, Mode mode, Key.Form form) {}

    private final LockRows snapshot;
    private final FollowUpQueries surroundings;
    private final OidNames names;
    private final Map<Long, Group> waitByPid = new HashMap<>();
    private final Map<String, Long> xidByTransaction = new HashMap<>();
    private final Map<Long, String> transactionByPid = new HashMap<>();

    SampleBuilder(LockRows snapshot, FollowUpQueries surroundings, OidNames names) {
        this.snapshot = snapshot;
        this.surroundings = surroundings;
        this.names = names;
        for (Group group : snapshot.groups()) {
            WaitOrPrepared oddity = group.oddity();
            transactionByPid.put(group.pid(), group.transaction());
            if (oddity != null && !oddity.granted()) {
                waitByPid.put(group.pid(), group);
            } else if (oddity != null && oddity.xid() != 0) {
                // Its subtransactions have later ids, on a circle of 2^32.
                xidByTransaction.merge(group.transaction(), oddity.xid(), (a, b) -> (int) (a - b) < 0 ? a : b);
            }
        }
    }

    Sample build(String version, List<Problem> problems) {
        Map<ClaimId, SessionLocks> claims = new LinkedHashMap<>();
        List<Wait> waits = new ArrayList<>();
        for (Group group : snapshot.groups()) {
            if (group.grants().isEmpty() || (group.isGranted() && !group.isAdvisory())) {
                continue;
            }
            Holder holder = group.pid() == 0 ? preparedHolder(group) : liveHolder(group.pid());
            if (holder == null) {
                continue;
            }
            if (group.isGranted()) {
                SessionLocks claim = new SessionLocks(
                        holder.session,
                        group.mode(),
                        group.grants(),
                        group.size() - group.grants().size(),
                        grant -> holder.evidence);
                claims.merge(
                        new ClaimId(holder.session.slot(), claim.mode(), claim.form()), claim, SampleBuilder::union);
            } else {
                waits.add(waitOf(holder.session, group));
            }
        }
        Server server = new Server(
                Engine.POSTGRESQL,
                version,
                Server.Hosting.OTHER,
                Long.toString(snapshot.serverStart()),
                snapshot.checkpointerStart() == 0
                        ? new Server.Boot(snapshot.serverStart() + MICROS_1970_TO_2000, Long.MAX_VALUE)
                        : new Server.Boot(
                                snapshot.checkpointerStart() + MICROS_1970_TO_2000,
                                snapshot.checkpointerStart() + MICROS_1970_TO_2000),
                snapshot.primary(),
                snapshot.capacity(),
                0);
        return new Sample(
                server,
                snapshot.startedAt(),
                snapshot.finishedAt(),
                snapshot.now() + MICROS_1970_TO_2000,
                List.copyOf(claims.values()),
                waits,
                List.of(),
                Map.of(),
                problems);
    }

    /** A leader and its parallel workers are one holder, and may all show one key. */
    private static SessionLocks union(SessionLocks first, SessionLocks second) {
        return new SessionLocks(
                first.session(),
                first.mode(),
                Stream.concat(first.acquisitions().stream(), second.acquisitions().stream())
                        .distinct()
                        .toList(),
                first.omitted() + second.omitted(),
                first.evidence());
    }

    private Wait waitOf(Session session, Group group) {
        WaitOrPrepared oddity = requireNonNull(group.oddity());
        Wait.Target target = group.isAdvisory()
                ? new Wait.ForKey(group.grants().get(0).key(), group.mode())
                : new Wait.BehindSessions(surroundings.blockersOf(group).stream()
                        .map(slot -> new Session(slot, Math.abs(slot), 0, null, Identity.UNKNOWN, Activity.UNKNOWN))
                        .toList());
        String attempt = oddity.target() + " " + group.transaction() + " "
                + session.activity().progress();
        return new Wait(
                session, target, attempt, FollowUpQueries.waitedAtMost(snapshot, group), oddity.waitStart() != 0);
    }

    /** Null if it has ended since the locks were read. */
    private @Nullable Holder preparedHolder(Group group) {
        Long xid = xidByTransaction.get(group.transaction());
        FollowUpQueries.Prepared prepared = xid == null ? null : surroundings.prepared(xid);
        if (xid == null || prepared == null) {
            return null;
        }
        Session session = new Session(
                -xid,
                xid,
                prepared.preparedAt(),
                new SqlText(prepared.gid(), Engine.POSTGRESQL),
                new Identity(prepared.database(), prepared.owner(), "", ""),
                new Activity(State.PREPARED, "", Activity.NO_TRANSACTION_AGE, 0, SqlText.NONE));
        // Its session had the key before, and a standby shows it only once promoted.
        return new Holder(
                session,
                new Evidence(
                        prepared.preparedAt() == 0 ? Evidence.HIDDEN : snapshot.since(prepared.preparedAt()),
                        Evidence.UNBOUNDED,
                        Set.of(Fact.MAY_HAVE_BEEN_UNSEEN)));
    }

    /** Null if it has ended since the locks were read, or if its pid may be another session's by now. */
    private @Nullable Holder liveHolder(long pid) {
        Backend backend = snapshot.backends().get(pid);
        if (backend == null || backend.start() > snapshot.now()) {
            return null;
        }
        boolean isWorker = backend.leader() != 0 && backend.leader() != pid;
        if (isWorker && snapshot.backends().containsKey(backend.leader())) {
            return liveHolder(backend.leader());
        }
        State state = waitByPid.containsKey(pid) ? State.WAITING : state(backend.state());
        String transaction = transactionByPid.getOrDefault(pid, "");
        long id = isWorker ? backend.leader() : pid;
        Session session = new Session(
                id,
                id,
                isWorker ? 0 : backend.start(),
                null,
                new Identity(
                        names.database(backend.database()),
                        names.role(backend.role()),
                        backend.application(),
                        backend.client()),
                new Activity(
                        state,
                        transaction.endsWith("/0") ? "" : transaction,
                        Activity.NO_TRANSACTION_AGE,
                        backend.queryStart(),
                        new SqlText(backend.query(), Engine.POSTGRESQL)));
        return new Holder(session, evidence(pid, backend, state));
    }

    private static State state(String shown) {
        if (shown.startsWith("idle")) {
            return shown.equals("idle") ? State.IDLE : State.IDLE_IN_TRANSACTION;
        }
        return shown.isEmpty() || shown.equals("disabled") ? State.UNKNOWN : State.ACTIVE;
    }

    /** A session cannot take a lock while it is idle or waiting. A background worker's "idle" promises nothing. */
    private Evidence evidence(long pid, Backend backend, State state) {
        Set<Fact> facts = EnumSet.noneOf(Fact.class);
        long atLeast = backend.stateChange() == 0 ? Evidence.HIDDEN : 0;
        Group wait = waitByPid.get(pid);
        if (wait != null) {
            long waitStart = requireNonNull(wait.oddity()).waitStart();
            atLeast = waitStart == 0 ? atLeast : snapshot.since(waitStart);
        } else if (backend.isClient()
                && (state == State.IDLE || state == State.IDLE_IN_TRANSACTION)
                && backend.stateChange() < snapshot.now()) {
            atLeast = snapshot.since(backend.stateChange());
            if (state == State.IDLE) {
                facts.add(Fact.SESSION_SCOPED);
            }
            if (atLeast < JUST_NOW && !LOCK_CALL.matcher(backend.query()).find()) {
                facts.add(Fact.JUST_SERVED_ANOTHER);
            }
        }
        return new Evidence(
                atLeast, backend.start() == 0 ? Evidence.UNBOUNDED : snapshot.since(backend.start()), facts);
    }
}
