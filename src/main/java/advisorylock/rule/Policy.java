package advisorylock.rule;

import java.time.Duration;

/**
 * A lock's name, and what is expected of holds under it.
 *
 * @param minHolders 0 where none are required
 * @param perMember the key may be held on several members at once
 */
public record Policy(
        String name, Kind kind, Duration maxHold, Duration maxWait, Scope scope, int minHolders, boolean perMember) {
    public static final String UNNAMED = "unnamed";

    /** Only a job has limits. */
    public enum Kind {
        JOB,
        LEADER,
        IGNORE
    }

    /** With {@code TRANSACTION}, each new transaction of the holder is a new hold. */
    public enum Scope {
        SESSION,
        TRANSACTION
    }

    public static Policy unnamed(Duration maxHold, Duration maxWait) {
        return new Policy(UNNAMED, Kind.JOB, maxHold, maxWait, Scope.SESSION, 0, false);
    }

    public boolean isUnnamed() {
        return name.equals(UNNAMED);
    }

    public boolean hasLimits() {
        return kind == Kind.JOB;
    }

    public boolean isIgnored() {
        return kind == Kind.IGNORE;
    }
}
