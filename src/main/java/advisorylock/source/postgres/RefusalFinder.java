package advisorylock.source.postgres;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Activity;
import advisorylock.lock.Key;
import advisorylock.lock.Refusal;
import advisorylock.lock.Session;
import advisorylock.lock.TryLockCall;
import advisorylock.rule.HashText;
import advisorylock.source.postgres.LockRows.Held;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the sessions whose latest statement was a try for a lock that they provably did not get. */
final class RefusalFinder {

    /** A session that tried once and went quiet keeps its statement for ever. */
    static final int MAX_AGE_MINUTES = 10;

    private RefusalFinder() {}

    static List<Refusal> find(LockRows rows, Map<Long, Backend> backends, Sessions sessions) {
        List<Refusal> refusals = new ArrayList<>();
        Map<Long, List<Held>> heldByPid = Map.of();
        for (Map.Entry<Long, Backend> entry : backends.entrySet()) {
            Backend backend = entry.getValue();
            TryLockCall call = backend.tryLock();
            if (call == null || !wouldStillHold(backend, call, rows)) {
                continue;
            }
            if (heldByPid.isEmpty()) {
                heldByPid = rows.held().stream().collect(Collectors.groupingBy(Held::pid));
            }
            Key key = keyOf(call);
            Session session = sessions.of(entry.getKey());
            if (session != null && !mayHold(heldByPid.getOrDefault(entry.getKey(), List.of()), call, key)) {
                long ageNanos = rows.nanosSince(backend.stateChangeMicros());
                long tryingForNanos = Math.max(0, session.activity().transactionAgeNanos());
                refusals.add(new Refusal(session, call.form(), key, call.mode(), ageNanos, tryingForNanos));
            }
        }
        return refusals;
    }

    /** Whether the call ended before the locks were read, and a lock that it got would be among them. */
    private static boolean wouldStillHold(Backend backend, TryLockCall call, LockRows rows) {
        return backend.isIdleSinceBefore(rows.server().nowMicros())
                && rows.nanosSince(backend.stateChangeMicros()) <= TimeUnit.MINUTES.toNanos(MAX_AGE_MINUTES)
                && (backend.isInHealthyTransaction()
                        || (backend.state() == Activity.State.IDLE && !call.transactional()));
    }

    private static boolean mayHold(List<Held> locks, TryLockCall call, @Nullable Key key) {
        for (Held held : locks) {
            if (held.mode() == call.mode()
                    && held.keys().get(0).key().form() == call.form()
                    && (key == null
                            || held.keys().size() < held.count()
                            || held.keys().contains(new Acquisition(key)))) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable Key keyOf(TryLockCall call) {
        List<TryLockCall.Argument> arguments = call.arguments();
        return switch (arguments.size()) {
            case 1 -> Key.number(valueOf(arguments.get(0)));
            case 2 -> Key.pair((int) valueOf(arguments.get(0)), (int) valueOf(arguments.get(1)));
            default -> null;
        };
    }

    private static long valueOf(TryLockCall.Argument argument) {
        if (argument instanceof TryLockCall.Hash hash) {
            return hash.extended() ? HashText.extended(hash.text()) : HashText.hash(hash.text());
        }
        return ((TryLockCall.Constant) argument).value();
    }
}
