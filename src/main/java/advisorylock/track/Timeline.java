package advisorylock.track;

import advisorylock.lock.Evidence;
import advisorylock.lock.Evidence.Fact;
import advisorylock.lock.Sample;
import java.util.concurrent.TimeUnit;

/**
 * What is known of when a hold began: {@code notBefore <= since <= provenSince}.
 *
 * @param notBefore it began no earlier; {@link #NEVER} if nothing bounds it
 * @param since its session has had the key in every sample since, or provably so
 * @param provenSince it provably began no later; {@link #UNPROVEN} without a proof
 * @param proofsVisible the latest sample could have shown a proof
 * @param firstSeenAt when the first sample that showed it finished
 */
record Timeline(long notBefore, long since, long provenSince, boolean proofsVisible, long firstSeenAt) {
    static final long NEVER = Long.MIN_VALUE;
    static final long UNPROVEN = Long.MAX_VALUE;

    /** How far two proofs of one moment can differ, beyond the time that a sample takes. */
    private static final long CLOCK_SLACK = TimeUnit.MILLISECONDS.toNanos(5);

    /** For a hold that was still absent at {@code absentAt}, which may be {@link #NEVER}. */
    static Timeline begin(Evidence evidence, Sample sample, long absentAt) {
        long notBefore = evidence.facts().contains(Fact.MAY_HAVE_BEEN_UNSEEN) ? NEVER : absentAt;
        if (evidence.atMostNanos() != Evidence.UNBOUNDED) {
            notBefore = Math.max(notBefore, sample.startedAtNanos() - evidence.atMostNanos());
        }
        long proof = proof(evidence, sample);
        if (proof < notBefore) {
            // The bounds cross only if the server's clock has stepped.
            proof = UNPROVEN;
        }
        long now = sample.finishedAtNanos();
        return new Timeline(notBefore, Math.min(proof, now), proof, evidence.atLeastNanos() != Evidence.HIDDEN, now);
    }

    /** For a hold that is seen again, after a previous sample that took {@code previousDuration}. */
    Timeline extend(Evidence evidence, Sample sample, long previousDuration) {
        long proof = proof(evidence, sample);
        // An older start than was visible before means that the server's clock has stepped forward.
        boolean stepped = proof < notBefore || (proofsVisible && proof < since - previousDuration - CLOCK_SLACK);
        if (stepped) {
            proof = provenSince;
        } else if (evidence.facts().contains(Fact.RETAKES_SHOW)) {
            proof = Math.min(proof, provenSince);
        }
        return new Timeline(
                notBefore, Math.min(since, proof), proof, evidence.atLeastNanos() != Evidence.HIDDEN, firstSeenAt);
    }

    Ages agesAt(long now) {
        return new Ages(
                provenSince == UNPROVEN ? 0 : now - provenSince,
                now - since,
                notBefore == NEVER ? Evidence.UNBOUNDED : now - notBefore);
    }

    private static long proof(Evidence evidence, Sample sample) {
        return evidence.atLeastNanos() > 0 ? sample.finishedAtNanos() - evidence.atLeastNanos() : UNPROVEN;
    }
}
