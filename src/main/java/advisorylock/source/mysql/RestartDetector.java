package advisorylock.source.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import advisorylock.lock.Evidence;
import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Follows a server from one start to the next. Its UUID survives a restart, so only its uptime can tell. */
final class RestartDetector {

    /** Two readings in whole seconds, by different statements, can disagree by this much. */
    private static final long BOOT_TIME_SLACK_SECONDS = 2;

    private long epoch;
    private long bootTime;
    private long connectionId;
    private long uptimeSeconds;
    private boolean reconnected;
    private boolean restarted;
    private boolean lostRecords;

    void noteNewConnection() {
        reconnected = true;
    }

    Server read(Connection connection, ConnectionInfo info) throws SQLException {
        Map<String, Long> values = new HashMap<>();
        PerformanceSchema.query(connection, """
                SHOW GLOBAL STATUS WHERE Variable_name IN
                  ('Uptime', 'Performance_schema_metadata_lock_lost', 'Performance_schema_thread_instances_lost')""", row -> values.put(row.text(1), row.number(2)));
        uptimeSeconds = requireNonNullElse(values.remove("Uptime"), -1L);
        boolean lost = values.values().stream().anyMatch(count -> count != 0);

        // MariaDB 12 makes read_only a word.
        PerformanceSchema.query(
                connection, "SELECT UNIX_TIMESTAMP(), CONCAT(@@global.read_only) IN ('0', 'OFF')", row -> {
                    values.put("now", row.number(1));
                    values.put("writable", row.number(2));
                });
        long bootedAt = requireNonNull(values.get("now")) - uptimeSeconds;
        // One connection cannot outlive its server, and a server's connection ids only grow.
        restarted = epoch == 0
                || (reconnected
                        && (Math.abs(bootedAt - bootTime) > BOOT_TIME_SLACK_SECONDS
                                || (info.connectionId() <= connectionId
                                        && uptimeSeconds < TimeUnit.DAYS.toSeconds(1))));
        if (restarted) {
            epoch++;
        }
        reconnected = false;
        bootTime = bootedAt;
        connectionId = info.connectionId();
        // FLUSH STATUS zeroes the counters while the lost locks stay invisible.
        lostRecords = lost || (lostRecords && !restarted);
        return new Server(
                info.engine(),
                info.version(),
                Server.Hosting.OTHER,
                info.serverId(),
                new Server.Boot(epoch, epoch),
                requireNonNull(values.get("writable")) == 1,
                0,
                0);
    }

    long serverClockMicros() {
        return TimeUnit.SECONDS.toMicros(bootTime + uptimeSeconds);
    }

    boolean hasJustRestarted() {
        return restarted;
    }

    /** Negative seconds mean that the server's clock has stepped back past its start. */
    long uptimeAtMost() {
        return uptimeSeconds < 0
                ? Evidence.UNBOUNDED
                : TimeUnit.SECONDS.toNanos(uptimeSeconds + BOOT_TIME_SLACK_SECONDS);
    }

    Optional<Problem> lostRecords() {
        return lostRecords ? Optional.of(undersized()) : Optional.empty();
    }

    static Problem undersized() {
        return new Problem(
                Problem.Reason.INSTRUMENTATION,
                "the Performance Schema has had no room for some locks or sessions since the server started, so locks may be missing",
                "Let it size itself, and restart the server.",
                List.of(),
                List.of("performance_schema_max_metadata_locks=-1", "performance_schema_max_thread_instances=-1"));
    }
}
