package advisorylock.source.postgres;

import advisorylock.lock.Activity;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Engine;
import advisorylock.lock.Identity;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import advisorylock.source.postgres.FollowUpQueries.Prepared;
import advisorylock.source.postgres.LockRows.Waiting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes the backends and prepared transactions of one sample as {@link Session}s. */
final class Sessions {
    private final LockRows rows;
    private final FollowUpQueries followUps;
    private final OidNames names;
    private final Map<Long, Waiting> waitByPid = new HashMap<>();
    private final Map<Long, String> transactionByPid = new HashMap<>();
    private final Map<Long, Session> byPid = new HashMap<>();

    Sessions(LockRows rows, FollowUpQueries followUps, OidNames names) {
        this.rows = rows;
        this.followUps = followUps;
        this.names = names;
        rows.held().forEach(held -> transactionByPid.put(held.pid(), held.transaction()));
        for (Waiting waiting : rows.waiting()) {
            transactionByPid.put(waiting.pid(), waiting.transaction());
            waitByPid.put(waiting.pid(), waiting);
        }
    }

    @Nullable
    Waiting waitOf(long pid) {
        return waitByPid.get(pid);
    }

    /** A parallel worker counts as its leader. Null if the backend has ended since the locks were read. */
    @Nullable
    Session of(long pid) {
        Session known = byPid.get(pid);
        Backend backend = followUps.backend(pid);
        if (known != null || backend == null) {
            return known;
        }
        boolean worker = backend.leaderPid() != 0;
        if (worker
                && transactionByPid.containsKey(backend.leaderPid())
                && followUps.backend(backend.leaderPid()) != null) {
            return of(backend.leaderPid());
        }
        long id = worker ? backend.leaderPid() : pid;
        String database = names.database(backend.databaseOid());
        Identity who = new Identity(database, names.role(backend.roleOid()), backend.application(), backend.client());
        Session session = new Session(id, id, worker ? 0 : backend.startMicros(), null, who, activity(pid, backend));
        byPid.put(pid, session);
        return session;
    }

    private Activity activity(long pid, Backend backend) {
        long startMicros = backend.transactionStartMicros();
        // The id from the lock row is of the same instant as the lock. A backend without a row has only its start time.
        String transaction = transactionByPid.get(pid);
        if (transaction == null) {
            transaction = startMicros == 0 ? "" : Long.toString(startMicros);
        }
        return new Activity(
                waitByPid.containsKey(pid) ? State.WAITING : backend.state(),
                transaction.endsWith("/0") ? "" : transaction,
                startMicros == 0 ? Activity.NO_TRANSACTION_AGE : rows.nanosSince(startMicros),
                backend.statementStartMicros(),
                backend.statement());
    }

    Session of(Prepared prepared) {
        return new Session(
                -prepared.xid(),
                prepared.xid(),
                prepared.preparedAtMicros(),
                new SqlText(prepared.gid(), Engine.POSTGRESQL),
                new Identity(names.database(prepared.databaseOid()), names.role(prepared.ownerOid()), "", ""),
                new Activity(State.PREPARED, "", Activity.NO_TRANSACTION_AGE, 0, SqlText.NONE));
    }

    List<Session> blockersOf(Waiting wait) {
        List<Session> blockers = new ArrayList<>();
        for (long pid : followUps.blockersOf(wait)) {
            Session blocker = pid == 0 ? preparedBlocker(wait) : pid == wait.pid() ? null : of(pid);
            if (blocker != null) {
                blockers.add(blocker);
            }
        }
        return blockers;
    }

    /** The server does not say which prepared transaction blocks, so it is named only where there is no doubt. */
    private @Nullable Session preparedBlocker(Waiting wait) {
        Map<Long, Prepared> all = followUps.preparedByXid();
        Prepared prepared = all.size() == 1 ? all.values().iterator().next() : all.get(wait.xid());
        return prepared == null ? null : of(prepared);
    }
}
