package advisorylock.source.postgres;

import advisorylock.lock.Activity.State;
import advisorylock.lock.Evidence;
import advisorylock.lock.Evidence.Fact;
import advisorylock.source.postgres.FollowUpQueries.Prepared;
import advisorylock.source.postgres.LockRows.Waiting;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the state of a holder proves about its locks. */
final class HoldEvidence {
    private static final long JUST_NOW_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final Pattern BEGIN = Pattern.compile("(?i)(?:begin|start transaction)[a-z ,]*+;?");

    /** The extended protocol opens the transaction when it parses BEGIN, and dates the statement when it runs it. */
    private static final long PARSE_TO_EXECUTE_MICROS = 1_000;

    private HoldEvidence() {}

    /** Its session had the key before, and a standby shows it only once promoted. */
    static Evidence of(Prepared prepared, LockRows rows) {
        return new Evidence(
                prepared.preparedAtMicros() == 0 ? Evidence.HIDDEN : rows.nanosSince(prepared.preparedAtMicros()),
                Evidence.UNBOUNDED,
                Set.of(Fact.MAY_HAVE_BEEN_UNSEEN));
    }

    /** A session cannot take a lock while it is idle or waiting. */
    static Evidence of(Backend backend, @Nullable Waiting wait, LockRows rows) {
        long nowMicros = rows.server().nowMicros();
        Set<Fact> facts = EnumSet.noneOf(Fact.class);
        long atLeastNanos = backend.stateChangeMicros() == 0 ? Evidence.HIDDEN : 0;
        if (wait != null) {
            atLeastNanos = wait.startMicros() == 0 ? atLeastNanos : rows.nanosSince(wait.startMicros());
        } else if (backend.isIdleSinceBefore(nowMicros)) {
            atLeastNanos = rows.nanosSince(backend.stateChangeMicros());
            if (backend.state() == State.IDLE || hasJustBegun(backend)) {
                facts.add(Fact.SESSION_SCOPED);
            }
            if (atLeastNanos < JUST_NOW_NANOS && !backend.mentionsLocks()) {
                facts.add(Fact.JUST_SERVED_ANOTHER);
            }
        }
        // A start in the future means that the server's clock was set back.
        boolean startKnown = backend.startMicros() != 0 && backend.startMicros() <= nowMicros;
        return new Evidence(
                atLeastNanos, startKnown ? rows.nanosSince(backend.startMicros()) : Evidence.UNBOUNDED, facts);
    }

    /** A lock held just after BEGIN is older than the transaction. A BEGIN within an open transaction proves nothing. */
    private static boolean hasJustBegun(Backend backend) {
        return backend.isInHealthyTransaction()
                && backend.statementStartMicros() - backend.transactionStartMicros() < PARSE_TO_EXECUTE_MICROS
                && !backend.mentionsLocks()
                && BEGIN.matcher(backend.statement().toString()).matches();
    }
}
