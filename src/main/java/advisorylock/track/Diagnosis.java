package advisorylock.track;

/** What a holder appears to be doing with its lock. */
public enum Diagnosis {
    IDLE,
    IDLE_IN_TRANSACTION,
    /** It holds a session lock while serving other statements, as in a pool. */
    REUSED,
    WORKING,
    BLOCKED,
    PREPARED,
    UNKNOWN
}
