package advisorylock.track;

/** Something that has happened to holds. Every hold gets an {@link Ended} in the end. */
public sealed interface Event {
    HoldGroup holds();

    /** They have passed their limit. */
    record Overdue(HoldGroup holds) implements Event {}

    /** Contenders have been overdue behind them for long enough to page. */
    record Blocking(HoldGroup holds) implements Event {}

    /** Another server of the cluster has granted their keys too. */
    record Duplicated(HoldGroup holds) implements Event {}

    /** They no longer keep other jobs out. They end with this, unless their server was only demoted. */
    record Interrupted(HoldGroup holds, Cause cause) implements Event {}

    /** They are gone. The group is as it was last seen. */
    record Ended(HoldGroup holds, EndedBy by) implements Event {}

    /** Why holds were interrupted. */
    enum Cause {
        SERVER_RESTARTED_OR_REPLACED,
        SERVER_DEMOTED,
        ANOTHER_MEMBER_PROMOTED
    }

    /** How holds ended. */
    enum EndedBy {
        RELEASED,
        SESSION_ENDED,
        INTERRUPTED,
        UNKNOWN
    }
}
