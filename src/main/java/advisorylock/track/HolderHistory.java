package advisorylock.track;

import advisorylock.lock.Activity;
import advisorylock.lock.Evidence;
import advisorylock.lock.Evidence.Fact;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;

/**
 * How a holder has behaved while it had its key.
 *
 * @param sessionScoped the lock is known to belong to the session, and not to one transaction
 * @param transactionSince since when its current transaction has had the key; {@link Timeline#NEVER} for its first
 * @param justChangedTransaction the latest two samples showed it in two different transactions
 * @param samplesOutside samples in a row in which its state was hidden and it seemed to have no transaction
 * @param timesServed how often it was found to have run further statements
 * @param servedAnotherApplication its application name has changed, as it does for each borrower from a pooler
 */
public record HolderHistory(
        boolean sessionScoped,
        long transactionSince,
        boolean justChangedTransaction,
        int samplesOutside,
        int timesServed,
        boolean servedAnotherApplication,
        SqlText firstStatement,
        SqlText lockingStatement) {
    /** A committing transaction briefly shows its locks without its id, so one such sighting proves nothing. */
    private static final int SAMPLES_TO_BELIEVE_OUTSIDE = 5;
    /** A job that takes its lock and then starts one long statement is not a pooled connection. */
    private static final int TIMES_SERVED_WHEN_REUSED = 2;

    static HolderHistory begin(Evidence evidence, Session holder) {
        return new HolderHistory(
                evidence.facts().contains(Fact.SESSION_SCOPED),
                Timeline.NEVER,
                false,
                0,
                evidence.facts().contains(Fact.JUST_SERVED_ANOTHER) ? 1 : 0,
                false,
                holder.activity().statement(),
                evidence.lockingStatement());
    }

    /** The key is known to have been held in the later sighting's transaction since {@code heldSince}. */
    HolderHistory extend(Evidence evidence, Session earlier, Session later, long heldSince) {
        Activity before = earlier.activity();
        Activity after = later.activity();
        int outside = after.transaction().isEmpty() && after.state() == Activity.State.UNKNOWN ? samplesOutside + 1 : 0;
        boolean sameTransaction = before.transaction().equals(after.transaction());
        boolean served = before.progress() != after.progress() && before.progress() != 0 && after.progress() != 0;
        String application = earlier.identity().application();
        return new HolderHistory(
                sessionScoped
                        || evidence.facts().contains(Fact.SESSION_SCOPED)
                        || outside >= SAMPLES_TO_BELIEVE_OUTSIDE,
                sameTransaction ? transactionSince : heldSince,
                !sameTransaction
                        && !before.transaction().isEmpty()
                        && !after.transaction().isEmpty(),
                outside,
                Math.min(TIMES_SERVED_WHEN_REUSED, timesServed + (served ? 1 : 0)),
                servedAnotherApplication
                        || (served && !application.equals(later.identity().application())),
                firstStatement.isEmpty() ? after.statement() : firstStatement,
                lockingStatement);
    }

    HolderHistory withSessionScope() {
        return sessionScoped ? this : copy(true, transactionSince);
    }

    HolderHistory shifted(long nanos) {
        return copy(sessionScoped, Timeline.shift(transactionSince, nanos));
    }

    private HolderHistory copy(boolean scoped, long since) {
        return new HolderHistory(
                scoped,
                since,
                false,
                samplesOutside,
                timesServed,
                servedAnotherApplication,
                firstStatement,
                lockingStatement);
    }

    /** Whether it holds a session lock while serving other statements, as a pooled connection does. */
    boolean isReused() {
        return sessionScoped && (servedAnotherApplication || timesServed >= TIMES_SERVED_WHEN_REUSED);
    }
}
