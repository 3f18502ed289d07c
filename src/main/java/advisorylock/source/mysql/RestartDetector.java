package advisorylock.source.mysql;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Evidence;
import advisorylock.lock.Server;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Follows a server from one start to the next. Its UUID survives a restart, so only the time of its start can tell. */
final class RestartDetector {
    private @Nullable Server server;
    private boolean lostRecords;

    /** Takes in a new reading. True if its sessions cannot be those of the previous one. */
    boolean observe(Server seen, boolean countsLostRecords) {
        Server before = server;
        boolean continued = before != null && before.isContinuedBy(seen);
        server = before != null && continued ? seen.withBoot(before.boot().intersection(seen.boot())) : seen;
        // FLUSH STATUS zeroes the counters while the lost locks stay invisible.
        lostRecords = countsLostRecords || (continued && lostRecords);
        return before != null && !continued;
    }

    /** The latest reading, with the time of its start as narrow as all readings together make it. */
    Server server() {
        return requireNonNull(server);
    }

    /** Whether the Performance Schema has had no room for a lock or a session at any time since the start. */
    boolean hasLostRecords() {
        return lostRecords;
    }

    /** No hold is older than its server. Unbounded if the server's clock has been set back past its start. */
    long uptimeAtMostNanos(long serverClockMicros) {
        long micros = serverClockMicros - server().boot().earliestMicros();
        return micros < 0 ? Evidence.UNBOUNDED : TimeUnit.MICROSECONDS.toNanos(micros);
    }
}
