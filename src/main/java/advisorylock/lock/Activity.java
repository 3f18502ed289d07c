package advisorylock.lock;

/**
 * What a session is doing.
 *
 * @param transaction identifies the open transaction on PostgreSQL; empty outside one, and on MySQL
 * @param transactionAgeNanos how long its transaction has been open, or {@link #NO_TRANSACTION_AGE}
 * @param progress changes with every statement; 0 where hidden
 */
public record Activity(State state, String transaction, long transactionAgeNanos, long progress, SqlText statement) {
    /** The session has no open transaction, or the server does not say. */
    public static final long NO_TRANSACTION_AGE = -1;

    public static final Activity UNKNOWN = new Activity(State.UNKNOWN, "", NO_TRANSACTION_AGE, 0, SqlText.NONE);

    /** {@code WAITING} is for a lock of any type. */
    public enum State {
        IDLE,
        IDLE_IN_TRANSACTION,
        ACTIVE,
        WAITING,
        PREPARED,
        UNKNOWN
    }
}
