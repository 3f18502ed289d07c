package advisorylock.lock;

/** How a key is held or wanted. */
public enum Mode {
    EXCLUSIVE,
    SHARED;

    public boolean conflictsWith(Mode other) {
        return this == EXCLUSIVE || other == EXCLUSIVE;
    }
}
