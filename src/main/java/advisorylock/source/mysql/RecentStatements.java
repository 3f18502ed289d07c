package advisorylock.source.mysql;

import advisorylock.lock.Evidence;
import advisorylock.lock.SqlText;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * A session's latest statements, and what their timers prove about its locks.
 *
 * <p>A lock's {@code order} is the session's next event id at the time of the request. So statements with a smaller
 * event id began before the request, and the others began after the lock was granted.
 *
 * @param statements empty unless they are being recorded
 * @param commandSeconds the time since its latest command began, by a clock that {@code SET timestamp} can falsify
 */
record RecentStatements(List<Statement> statements, long commandSeconds) {
    static final RecentStatements NONE = new RecentStatements(List.of(), 0);

    private static final long JUST_NOW_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Past this, a timer may have wrapped, and then says that an old statement is recent. */
    private static final long LONGEST_TIMED_SECONDS = TimeUnit.DAYS.toSeconds(100);

    /**
     * A statement, with the nanoseconds since it started and since it ended.
     *
     * @param endEvent 0 while it runs
     * @param digest its text without literals; empty for a ping, and on some versions while it runs
     */
    record Statement(long event, long endEvent, OptionalLong startedAgo, OptionalLong endedAgo, SqlText digest) {
        boolean isRunning() {
            return endEvent == 0;
        }
    }

    RecentStatements {
        if (hasTornRow(statements)) {
            statements = List.of();
        }
    }

    /** Rows are read while their session overwrites them. A torn one shows as a later statement that began no later. */
    private static boolean hasTornRow(List<Statement> statements) {
        for (Statement first : statements) {
            for (Statement second : statements) {
                if (first.event < second.event
                        && first.startedAgo.isPresent()
                        && second.startedAgo.orElse(0) >= first.startedAgo.getAsLong()) {
                    return true;
                }
            }
        }
        return false;
    }

    Evidence evidence(long order, long uptimeAtMostNanos) {
        long atLeast = statements.isEmpty() ? Evidence.HIDDEN : 0;
        long atMost = uptimeAtMostNanos;
        Set<Evidence.Fact> facts = EnumSet.of(Evidence.Fact.SESSION_SCOPED);
        long latestEvent = latestEvent();
        Statement locking = null;
        for (Statement statement : statements) {
            facts.add(Evidence.Fact.RETAKES_SHOW);
            if (statement.event >= order) {
                atLeast = Math.max(atLeast, statement.startedAgo.orElse(0));
                if (statement.startedAgo.orElse(0) < JUST_NOW_NANOS) {
                    facts.add(Evidence.Fact.JUST_SERVED_ANOTHER);
                }
                continue;
            }
            if (commandSeconds < LONGEST_TIMED_SECONDS) {
                atMost = Math.min(atMost, statement.startedAgo.orElse(Evidence.UNBOUNDED));
            }
            if (!statement.isRunning() && order > statement.endEvent + 1) {
                continue;
            }
            // It was running when the lock was asked for. Within a procedure, the innermost statement says the most.
            if (!statement.digest.isEmpty() && (locking == null || statement.event > locking.event)) {
                locking = statement;
            }
            if (!statement.isRunning()) {
                long endedAgo = statement.endedAgo.orElse(0);
                // If later statements went unrecorded, this row is stale, and one of them may have retaken the lock.
                atLeast = Math.max(
                        atLeast, statement.event == latestEvent ? Math.min(endedAgo, idleAtMostNanos()) : endedAgo);
            }
        }
        return new Evidence(atLeast, atMost, facts, locking == null ? SqlText.NONE : locking.digest);
    }

    /** A statement that seems to have ended longer ago than this was followed by one that was not recorded. */
    long idleAtMostNanos() {
        return TimeUnit.SECONDS.toNanos(commandSeconds + 1);
    }

    /** The age of the innermost running statement that began before a request. Unbounded if none is known. */
    long waitedAtMostNanos(long order) {
        long waited = Evidence.UNBOUNDED;
        for (Statement statement : statements) {
            if (statement.event < order && statement.isRunning()) {
                waited = Math.min(waited, statement.startedAgo.orElse(0));
            }
        }
        return waited;
    }

    /** 0 if no statement is known. */
    long latestEvent() {
        long latest = 0;
        for (Statement statement : statements) {
            latest = Math.max(latest, statement.event);
        }
        return latest;
    }

    /** That of the latest statement that has one. */
    SqlText latestDigest() {
        Statement latest = null;
        for (Statement statement : statements) {
            if (!statement.digest.isEmpty() && (latest == null || statement.event > latest.event)) {
                latest = statement;
            }
        }
        return latest == null ? SqlText.NONE : latest.digest;
    }
}
