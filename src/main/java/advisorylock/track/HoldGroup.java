package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Evidence;
import advisorylock.lock.Identity;
import advisorylock.lock.Mode;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.rule.Policy;
import java.util.List;

/**
 * Holds of one session that share a name and a history. Tracking them as one keeps the work of a sample in proportion
 * to the number of holders, not of keys.
 */
public final class HoldGroup {
    private final Session session;
    private final Mode mode;
    private final List<Acquisition> acquisitions;
    private final Acquisition newest;
    private final Policy policy;
    private final Timeline timeline;
    private final HolderHistory conduct;
    private final long seenAt;
    private final boolean interrupted;

    private HoldGroup(
            Session session,
            Mode mode,
            List<Acquisition> acquisitions,
            Acquisition newest,
            Policy policy,
            Timeline timeline,
            HolderHistory conduct,
            long seenAt,
            boolean interrupted) {
        this.session = session;
        this.mode = mode;
        this.acquisitions = acquisitions;
        this.newest = newest;
        this.policy = policy;
        this.timeline = timeline;
        this.conduct = conduct;
        this.seenAt = seenAt;
        this.interrupted = interrupted;
    }

    static HoldGroup begin(
            SessionLocks claim,
            List<Acquisition> acquisitions,
            Policy policy,
            Evidence evidence,
            Sample sample,
            long absentAt) {
        long now = sample.finishedAtNanos();
        return new HoldGroup(
                claim.session(),
                claim.mode(),
                acquisitions,
                Acquisition.newest(acquisitions),
                policy,
                Timeline.begin(evidence, sample, absentAt),
                HolderHistory.begin(evidence, now),
                now,
                false);
    }

    /** Seen again. The session keeps the identity that it had at first sight, since a pool's borrowers change it. */
    HoldGroup extend(SessionLocks claim, Sample sample, long previousDuration) {
        // What is proved of the newest grant is true of the older ones.
        Evidence evidence = claim.evidence().apply(newest);
        Session later = claim.session();
        Identity identity =
                session.identity().completedBy(later.identity(), newest.key().isPerDatabase());
        long now = sample.finishedAtNanos();
        return new HoldGroup(
                new Session(
                        later.slot(),
                        later.id(),
                        later.birth() == 0 ? session.birth() : later.birth(),
                        later.preparedName(),
                        identity,
                        later.activity()),
                mode,
                acquisitions,
                newest,
                policy,
                timeline.extend(evidence, sample, previousDuration),
                conduct.extend(evidence, session.activity(), later.activity(), now),
                now,
                interrupted);
    }

    /** The same history for some of the grants. */
    HoldGroup with(List<Acquisition> part, Policy name) {
        return new HoldGroup(
                session,
                mode,
                part,
                part.size() == acquisitions.size() ? newest : Acquisition.newest(part),
                name,
                timeline,
                conduct,
                seenAt,
                interrupted);
    }

    HoldGroup markedInterrupted() {
        return new HoldGroup(session, mode, acquisitions, newest, policy, timeline, conduct, seenAt, true);
    }

    /** The holder as it was when it was first seen with these keys, and its latest activity. */
    public Session session() {
        return session;
    }

    public Mode mode() {
        return mode;
    }

    public List<Acquisition> acquisitions() {
        return acquisitions;
    }

    public Policy policy() {
        return policy;
    }

    /** As of the latest sample that showed these holds. */
    public Ages ages() {
        return timeline.agesAt(seenAt);
    }

    /** The moment from which the observed age counts. */
    public long since() {
        return timeline.since();
    }

    public boolean wasSeenTwice() {
        return seenAt != timeline.firstSeenAt();
    }

    public boolean isOverdue() {
        // An unnamed key that was only ever seen inside transactions may be retaken by each of them.
        boolean perTransaction = policy.isUnnamed() && !conduct.sessionScoped();
        long start = perTransaction ? Math.max(timeline.since(), conduct.transactionSince()) : timeline.since();
        return policy.hasLimits() && seenAt - start > policy.maxHold().toNanos();
    }

    public Diagnosis diagnosis() {
        boolean reused = conduct.isReusedAt(seenAt);
        return switch (session.activity().state()) {
            case PREPARED -> Diagnosis.PREPARED;
            case WAITING -> Diagnosis.BLOCKED;
            case IDLE -> reused ? Diagnosis.REUSED : Diagnosis.IDLE;
            case IDLE_IN_TRANSACTION -> reused ? Diagnosis.REUSED : Diagnosis.IDLE_IN_TRANSACTION;
            case ACTIVE -> reused ? Diagnosis.REUSED : Diagnosis.WORKING;
            case UNKNOWN -> Diagnosis.UNKNOWN;
        };
    }

    long firstSeenAt() {
        return timeline.firstSeenAt();
    }

    /** Whether the claim's transaction ends these holds, even if it has the same keys. */
    boolean isEndedByTransactionOf(SessionLocks claim) {
        return policy.scope() == Policy.Scope.TRANSACTION
                && !session.activity()
                        .transaction()
                        .equals(claim.session().activity().transaction());
    }

    /** Whether losing its server would count. A prepared transaction keeps its locks through that. */
    boolean isInterruptible() {
        return !interrupted && wasSeenTwice() && !policy.isIgnored() && !session.isPrepared();
    }
}
