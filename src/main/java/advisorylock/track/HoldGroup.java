package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Evidence;
import advisorylock.lock.Identity;
import advisorylock.lock.Mode;
import advisorylock.lock.PackedList;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.rule.Policy;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds of one session that share a lock name and a history. Tracking them as one keeps the work of a sample in
 * proportion to the number of holders, not of keys. A key that others want gets a group of its own.
 *
 * @param session the holder as it was first seen with these keys, and its latest activity
 * @param newest the acquisition of which the server proves the least
 */
public record HoldGroup(
        Session session,
        Mode mode,
        List<Acquisition> acquisitions,
        Acquisition newest,
        Policy policy,
        Timeline timeline,
        HolderHistory history,
        HoldStatus status,
        Contention contention) {
    private static final long NOTEWORTHY_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

    static HoldGroup begin(
            SessionLocks locks,
            List<Acquisition> acquisitions,
            Policy policy,
            Evidence evidence,
            Sample sample,
            long absentAt) {
        return new HoldGroup(
                locks.session(),
                locks.mode(),
                acquisitions,
                PackedList.newest(acquisitions),
                policy,
                Timeline.begin(evidence, sample, absentAt),
                HolderHistory.begin(evidence, locks.session()),
                HoldStatus.NEW,
                Contention.NONE);
    }

    /** Seen again. The session keeps the identity that it had at first sight, since a pool's borrowers change it. */
    HoldGroup extend(SessionLocks locks, Sample sample, long previousSampleNanos, boolean afterGap) {
        // What is proved of the newest acquisition is true of the older ones.
        Evidence evidence = locks.evidence().apply(newest);
        Session later = locks.session();
        Identity identity =
                session.identity().completedBy(later.identity(), newest.key().isPerDatabase());
        long birth = later.birth() == 0 ? session.birth() : later.birth();
        Timeline extended = timeline.extend(evidence, sample, previousSampleNanos);
        boolean gapIsBridged = extended.provenSince() <= timeline.lastSeenAt();
        return new HoldGroup(
                new Session(later.slot(), later.id(), birth, later.preparedName(), identity, later.activity()),
                mode,
                acquisitions,
                newest,
                policy,
                extended,
                history.extend(evidence, session, later, Math.min(extended.provenSince(), extended.lastSeenAt())),
                status.seenAgain(afterGap && !gapIsBridged),
                contention);
    }

    /** The same history for some of the keys. */
    public HoldGroup withKeys(List<Acquisition> part) {
        Acquisition latest = part.size() == acquisitions.size() ? newest : PackedList.newest(part);
        return new HoldGroup(session, mode, part, latest, policy, timeline, history, status, contention);
    }

    /** The keys at these positions, or null if there are none. */
    @Nullable
    HoldGroup select(BitSet positions) {
        return positions.isEmpty() ? null : withKeys(PackedList.select(acquisitions, positions));
    }

    /** The keys at all other positions, or null if there are none. */
    @Nullable
    HoldGroup without(BitSet positions) {
        BitSet others = (BitSet) positions.clone();
        others.flip(0, acquisitions.size());
        return select(others);
    }

    HoldGroup withPolicy(Policy name) {
        return new HoldGroup(session, mode, acquisitions, newest, name, timeline, history, status, contention);
    }

    HoldGroup withTimeline(Timeline changed) {
        return new HoldGroup(session, mode, acquisitions, newest, policy, changed, history, status, contention);
    }

    HoldGroup withStatus(HoldStatus changed) {
        return with(history, changed, contention);
    }

    HoldGroup with(HolderHistory behaviour, HoldStatus decided, Contention wanted) {
        return new HoldGroup(session, mode, acquisitions, newest, policy, timeline, behaviour, decided, wanted);
    }

    /** Only the first key and a few contenders, for keeping once the holds have ended. */
    HoldGroup summary() {
        return withKeys(List.of(acquisitions.get(0))).with(history, status, contention.limitedTo(5));
    }

    public DatabaseKey firstKey() {
        return DatabaseKey.of(session, acquisitions.get(0).key());
    }

    /** As of the latest sample that showed these holds. */
    public Ages ages() {
        return timeline.ages();
    }

    /** The moment from which the observed age counts. */
    public long since() {
        return timeline.since();
    }

    public boolean wasSeenTwice() {
        return timeline.lastSeenAt() != timeline.firstSeenAt();
    }

    public boolean isOverdue() {
        return status.overdue();
    }

    /** Whether its end belongs in the log and in the history. */
    public boolean isNoteworthy() {
        return !policy.isIgnored()
                && (status.overdue()
                        || status.interrupted()
                        || status.duplicated()
                        || contention.peaks().longestWaitNanos() > NOTEWORTHY_WAIT_NANOS);
    }

    /** Whether the application and the statements that were seen may be those of innocent borrowers. */
    public boolean isOnSharedConnection() {
        return history.servedAnotherApplication() || history.isReused();
    }

    public Diagnosis diagnosis() {
        boolean reused = history.isReused();
        return switch (session.activity().state()) {
            case PREPARED -> Diagnosis.PREPARED;
            case WAITING -> Diagnosis.BLOCKED;
            case IDLE -> reused ? Diagnosis.REUSED : Diagnosis.IDLE;
            case IDLE_IN_TRANSACTION -> reused ? Diagnosis.REUSED : Diagnosis.IDLE_IN_TRANSACTION;
            case ACTIVE -> reused ? Diagnosis.REUSED : Diagnosis.WORKING;
            case UNKNOWN -> reused ? Diagnosis.REUSED : Diagnosis.UNKNOWN;
        };
    }
}
