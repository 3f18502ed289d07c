package advisorylock.source.mysql;

import advisorylock.lock.Evidence;
import advisorylock.lock.Evidence.Fact;
import advisorylock.lock.Identity;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * A session that holds or waits for a lock, with its recent statements.
 *
 * @param commandSeconds since its latest command began, by a clock that {@code SET timestamp} can falsify
 * @param statements empty unless they are being recorded
 */
record SessionDetails(
        long connectionId, Identity identity, String command, long commandSeconds, List<Statement> statements) {
    private static final long JUST_NOW = TimeUnit.SECONDS.toNanos(1);

    /** Past this, a timer's reading may have wrapped, and say that an old statement is recent. */
    private static final long LONGEST_TIMED_SECONDS = TimeUnit.DAYS.toSeconds(100);

    /**
     * A statement, with how long ago it started and ended.
     *
     * @param endEvent 0 while it runs
     */
    record Statement(long event, long endEvent, OptionalLong started, OptionalLong ended, String digest) {}

    /** Rows are read while their session overwrites them. A torn one shows as a later statement that began no later. */
    SessionDetails {
        List<Statement> read = statements;
        if (read.stream()
                .anyMatch(first -> read.stream()
                        .anyMatch(second -> first.event < second.event
                                && first.started.isPresent()
                                && second.started.orElse(0) >= first.started.getAsLong()))) {
            statements = List.of();
        }
    }

    /**
     * What the statements prove about a lock. Its {@code order} is the session's next event id at the request, so
     * statements below it began before the request, and those from it on began after the grant.
     */
    Evidence evidence(long order, long uptimeAtMost) {
        long atLeast = statements.isEmpty() ? Evidence.HIDDEN : 0;
        long atMost = uptimeAtMost;
        Set<Fact> facts = EnumSet.of(Fact.SESSION_SCOPED);
        long latest = progress();
        for (Statement statement : statements) {
            facts.add(Fact.RETAKES_SHOW);
            if (statement.event >= order) {
                atLeast = Math.max(atLeast, statement.started.orElse(0));
                if (statement.started.orElse(0) < JUST_NOW) {
                    facts.add(Fact.JUST_SERVED_ANOTHER);
                }
                continue;
            }
            if (commandSeconds < LONGEST_TIMED_SECONDS) {
                atMost = Math.min(atMost, statement.started.orElse(Evidence.UNBOUNDED));
            }
            if (statement.endEvent != 0 && order <= statement.endEvent + 1) {
                long ended = statement.ended.orElse(0);
                // If later statements went unrecorded, this row is stale, and one of them may have retaken the lock.
                atLeast = Math.max(
                        atLeast,
                        statement.event == latest
                                ? Math.min(ended, TimeUnit.SECONDS.toNanos(commandSeconds + 1))
                                : ended);
            }
        }
        return new Evidence(atLeast, atMost, facts);
    }

    /** The age of the innermost running statement that began before a request. */
    long waitedAtMost(long order) {
        return statements.stream()
                .filter(statement -> statement.event < order && statement.endEvent == 0)
                .mapToLong(statement -> statement.started.orElse(0))
                .min()
                .orElse(Evidence.UNBOUNDED);
    }

    long progress() {
        long latest = 0;
        for (Statement statement : statements) {
            latest = Math.max(latest, statement.event);
        }
        return latest;
    }

    /** A ping has no digest, and on some versions nor has a statement that is still running. */
    String latestDigest() {
        return statements.stream()
                .filter(statement -> !statement.digest.isEmpty())
                .max(Comparator.comparingLong(Statement::event))
                .map(Statement::digest)
                .orElse("");
    }
}
