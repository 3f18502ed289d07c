package advisorylock.source.postgres;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Evidence;
import advisorylock.source.postgres.LockRows.Held;
import advisorylock.source.postgres.LockRows.Waiting;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * PostgreSQL proves which statement took a lock in one case only: a sample saw it wait for the key, and it is still the
 * holder's latest. Even a lock call proves nothing otherwise, since the session may have had the key before.
 */
final class LockingStatements {
    private record SeenWaiting(Waiting request, long statementStartMicros) {}

    private final Map<Long, SeenWaiting> byPid = new HashMap<>();

    /** Call it once the sample's evidence has been built. */
    void remember(LockRows rows, Map<Long, Backend> backends) {
        byPid.entrySet().removeIf(seen -> {
            Backend backend = backends.get(seen.getKey());
            return backend == null || backend.statementStartMicros() != seen.getValue().statementStartMicros;
        });
        for (Waiting wait : rows.waiting()) {
            Backend backend = backends.get(wait.pid());
            long startMicros = backend == null ? 0 : backend.statementStartMicros();
            if (!wait.key().isEmpty()
                    && startMicros != 0
                    && startMicros < rows.server().nowMicros()) {
                byPid.put(wait.pid(), new SeenWaiting(wait, startMicros));
            }
        }
    }

    /** The evidence for each key of a holder, with the statement where it is proved. */
    Function<Acquisition, Evidence> addTo(Evidence evidence, Held held, Backend backend) {
        SeenWaiting seen = byPid.get(held.pid());
        if (seen == null
                || seen.statementStartMicros != backend.statementStartMicros()
                || seen.request.mode() != held.mode()) {
            return acquisition -> evidence;
        }
        Acquisition awaited = seen.request.key().get(0);
        Evidence proved =
                new Evidence(evidence.atLeastNanos(), evidence.atMostNanos(), evidence.facts(), backend.statement());
        return acquisition -> acquisition.equals(awaited) ? proved : evidence;
    }
}
