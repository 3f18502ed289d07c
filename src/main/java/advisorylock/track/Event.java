package advisorylock.track;

/** Something about holds that is worth a record. */
public record Event(Type type, HoldGroup holds) {

    /** Only holds that were overdue are said to have ended. All but the first two are interruptions. */
    public enum Type {
        OVERDUE,
        ENDED,
        SERVER_RESTARTED_OR_REPLACED,
        SERVER_DEMOTED,
        ANOTHER_MEMBER_PROMOTED;

        public boolean isInterruption() {
            return this != OVERDUE && this != ENDED;
        }
    }
}
