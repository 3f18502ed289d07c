package advisorylock.report;

import advisorylock.lock.Acquisition;
import advisorylock.lock.DatabaseKey;
import advisorylock.track.Ages;
import advisorylock.track.Contention;
import advisorylock.track.HoldGroup;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;

/** One hold: a key out of a group, with the other waits on its server. */
public record Hold(HoldGroup group, Acquisition acquisition, BlockingGraph graph) {
    static final Comparator<Hold> WORST_FIRST = Comparator.comparing(Hold::rank);

    private static final long LONG_BLOCK_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long ALARMING_BLOCK_NANOS = TimeUnit.MINUTES.toNanos(5);

    /** From the worst. */
    enum Trouble {
        HAS_OVERDUE_CONTENDERS,
        OVERDUE,
        BLOCKS_SESSIONS,
        CONTENDED,
        NONE,
        LEADER;

        boolean isUrgent() {
            return compareTo(BLOCKS_SESSIONS) <= 0;
        }
    }

    /** Sorts the worst hold first. */
    record Rank(Hold hold, Trouble trouble, int contenders, long ageNanos) implements Comparable<Rank> {
        @Override
        public int compareTo(Rank other) {
            if (trouble != other.trouble) {
                return trouble.compareTo(other.trouble);
            }
            return contenders != other.contenders
                    ? Integer.compare(other.contenders, contenders)
                    : Long.compare(other.ageNanos, ageNanos);
        }
    }

    Rank rank() {
        return new Rank(this, trouble(), group.contention().size(), ages().observed());
    }

    /** The group's first hold. */
    public static Hold firstOf(HoldGroup group, BlockingGraph graph) {
        return new Hold(group, group.acquisitions().get(0), graph);
    }

    Trouble trouble() {
        Contention contention = group.contention();
        if (contention.size() > 0 && contention.hasOverdueContender()) {
            return Trouble.HAS_OVERDUE_CONTENDERS;
        }
        if (group.isOverdue()) {
            return Trouble.OVERDUE;
        }
        if (blockedAgeNanos() > LONG_BLOCK_NANOS) {
            return Trouble.BLOCKS_SESSIONS;
        }
        if (!group.policy().hasLimits()) {
            return Trouble.LEADER;
        }
        return contention.size() == 0 && blockedAgeNanos() == 0 ? Trouble.NONE : Trouble.CONTENDED;
    }

    /** The longest wait for another type of lock behind its holder. */
    public long blockedAgeNanos() {
        return group.policy().isIgnored() ? 0 : graph.blockedAgeNanos(group.session());
    }

    /** Whether such a wait has certainly gone on for long enough to page. */
    boolean blocksSessions() {
        return blockedAgeNanos() > 0
                && acquisition.key().isPerDatabase()
                && graph.longestWaitBehind(group.session()).orElseThrow().certainAgeNanos() > ALARMING_BLOCK_NANOS;
    }

    public String lock() {
        return group.policy().name();
    }

    public DatabaseKey key() {
        return DatabaseKey.of(group.session(), acquisition.key());
    }

    public Ages ages() {
        return group.ages();
    }
}
