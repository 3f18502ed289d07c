package advisorylock.source.mysql;

import advisorylock.lock.Activity;
import advisorylock.lock.Identity;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;

/**
 * All that a sample has read about one session.
 *
 * @param command what the server says it is doing, such as {@code Sleep} or {@code Query}; empty where hidden
 * @param digest its latest statement without literals, which may be remembered from an earlier sample
 */
record SessionDetails(
        long thread,
        long connectionId,
        Identity identity,
        String command,
        long transactionAgeNanos,
        SqlText digest,
        RecentStatements recent) {

    /** For an account that may not read the table of threads. */
    static SessionDetails hidden(long thread) {
        return new SessionDetails(
                thread, 0, Identity.UNKNOWN, "", Activity.NO_TRANSACTION_AGE, SqlText.NONE, RecentStatements.NONE);
    }

    boolean isIdle() {
        return command.equals("Sleep");
    }

    Session toSession(boolean waiting) {
        Activity activity = new Activity(state(waiting), "", transactionAgeNanos, recent.latestEvent(), digest);
        return new Session(thread, connectionId, 0, null, identity, activity);
    }

    private Activity.State state(boolean waiting) {
        if (waiting) {
            return Activity.State.WAITING;
        }
        if (isIdle()) {
            return transactionAgeNanos == Activity.NO_TRANSACTION_AGE
                    ? Activity.State.IDLE
                    : Activity.State.IDLE_IN_TRANSACTION;
        }
        return command.isEmpty() ? Activity.State.UNKNOWN : Activity.State.ACTIVE;
    }
}
