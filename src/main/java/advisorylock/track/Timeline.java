package advisorylock.track;

import advisorylock.lock.Evidence;
import advisorylock.lock.Sample;
import java.util.concurrent.TimeUnit;

/**
 * What is known of when a hold began: {@code notBefore <= since <= provenSince}. All are moments in nanoseconds.
 *
 * @param notBefore it began no earlier; {@link #NEVER} if nothing bounds it
 * @param since its session has had the key in every sample since, or provably so
 * @param provenSince it provably began no later; {@link #UNPROVEN} without a proof
 * @param proofsVisible the latest sample could have shown a proof
 * @param firstSeenAt when the first sample that showed it finished
 * @param lastSeenAt when the latest one did
 */
public record Timeline(
        long notBefore, long since, long provenSince, boolean proofsVisible, long firstSeenAt, long lastSeenAt) {
    public static final long NEVER = Long.MIN_VALUE;
    public static final long UNPROVEN = Long.MAX_VALUE;

    /** How far two proofs of one moment can differ, beyond the time that a sample takes. */
    private static final long CLOCK_SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** For a hold that was still absent at {@code absentAt}, which may be {@link #NEVER}. */
    static Timeline begin(Evidence evidence, Sample sample, long absentAt) {
        long notBefore = evidence.facts().contains(Evidence.Fact.MAY_HAVE_BEEN_UNSEEN) ? NEVER : absentAt;
        if (evidence.atMostNanos() != Evidence.UNBOUNDED) {
            notBefore = Math.max(notBefore, sample.startedAtNanos() - evidence.atMostNanos());
        }
        long proof = proof(evidence, sample);
        if (proof < notBefore) {
            // The bounds cross only if the server's clock has stepped.
            proof = UNPROVEN;
        }
        long now = sample.finishedAtNanos();
        return new Timeline(
                notBefore, Math.min(proof, now), proof, evidence.atLeastNanos() != Evidence.HIDDEN, now, now);
    }

    /** For a hold that is seen again. */
    Timeline extend(Evidence evidence, Sample sample, long previousSampleNanos) {
        long proof = proof(evidence, sample);
        // An older start than was visible before means that the server's clock has stepped forward.
        boolean stepped =
                proof < notBefore || (proofsVisible && proof < since - previousSampleNanos - CLOCK_SLACK_NANOS);
        if (stepped) {
            proof = provenSince;
        } else if (evidence.facts().contains(Evidence.Fact.RETAKES_SHOW)) {
            proof = Math.min(proof, provenSince);
        }
        return new Timeline(
                notBefore,
                Math.min(since, proof),
                proof,
                evidence.atLeastNanos() != Evidence.HIDDEN,
                firstSeenAt,
                sample.finishedAtNanos());
    }

    /** What is true of both these holds and the younger ones. */
    Timeline mergedWith(Timeline younger) {
        return new Timeline(
                Math.min(notBefore, younger.notBefore),
                Math.max(since, younger.since),
                Math.max(provenSince, younger.provenSince),
                proofsVisible,
                firstSeenAt,
                lastSeenAt);
    }

    /** The shift is only known to lie in a range, so each bound takes the end of it that keeps the bound true. */
    Timeline shifted(long leastNanos, long mostNanos) {
        return new Timeline(
                shift(notBefore, leastNanos),
                since + mostNanos,
                shift(provenSince, mostNanos),
                false,
                firstSeenAt + mostNanos,
                lastSeenAt + mostNanos);
    }

    static long shift(long moment, long nanos) {
        return moment == NEVER || moment == UNPROVEN ? moment : moment + nanos;
    }

    Ages ages() {
        return new Ages(
                provenSince == UNPROVEN ? 0 : lastSeenAt - provenSince,
                lastSeenAt - since,
                notBefore == NEVER ? Evidence.UNBOUNDED : lastSeenAt - notBefore);
    }

    private static long proof(Evidence evidence, Sample sample) {
        return evidence.atLeastNanos() > 0 ? sample.finishedAtNanos() - evidence.atLeastNanos() : UNPROVEN;
    }
}
