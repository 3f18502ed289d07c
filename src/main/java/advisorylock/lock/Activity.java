package advisorylock.lock;

/**
 * What a session is doing.
 *
 * @param transaction identifies the open transaction on PostgreSQL; empty outside one, and on MySQL
 * @param progress changes with every statement; 0 where hidden
 */
public record Activity(State state, String transaction, long progress, SqlText statement) {
    public static final Activity UNKNOWN = new Activity(State.UNKNOWN, "", 0, SqlText.NONE);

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
