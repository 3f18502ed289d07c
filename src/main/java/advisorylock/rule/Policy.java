package advisorylock.rule;

import java.time.Duration;

/**
 * A lock's name, and what is expected of holds under it.
 *
 * @param minHolders 0 where none are required
 * @param perMember the key may be held on several members at once
 * @param team empty where the cluster's applies
 */
public record Policy(
        String name,
        Kind kind,
        Duration maxHold,
        Duration maxWait,
        Scope scope,
        int minHolders,
        boolean perMember,
        Severity severity,
        String team) {
    public static final String UNNAMED = "unnamed";

    /** Only a job has limits. */
    public enum Kind {
        JOB,
        LEADER,
        IGNORE
    }

    /** Whether a lock belongs to its session or to one transaction. */
    public enum Scope {
        /** No rule says, so the exporter finds out by watching. */
        UNSTATED,
        SESSION,
        /** Each new transaction of the holder is a new hold. */
        TRANSACTION
    }

    /** Of the alerts for blocking and for duplicates. */
    public enum Severity {
        CRITICAL,
        WARNING
    }

    public static Policy unnamed(Duration maxHold, Duration maxWait, Severity severity) {
        return of(UNNAMED, Kind.JOB, maxHold, maxWait, severity);
    }

    /** With the defaults for all else. */
    public static Policy of(String name, Kind kind, Duration maxHold, Duration maxWait, Severity severity) {
        return new Policy(name, kind, maxHold, maxWait, Scope.UNSTATED, 0, false, severity, "");
    }

    public boolean isUnnamed() {
        return name.equals(UNNAMED);
    }

    public boolean hasLimits() {
        return kind == Kind.JOB;
    }

    public boolean allowsMoreThan(Policy other) {
        return maxHold.compareTo(other.maxHold) > 0 || maxWait.compareTo(other.maxWait) > 0;
    }

    public boolean isIgnored() {
        return kind == Kind.IGNORE;
    }
}
