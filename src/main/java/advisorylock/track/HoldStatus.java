package advisorylock.track;

/**
 * What has been decided about a hold.
 *
 * @param samplesToConfirm after a gap, how many more samples must show it before its observed age is believed
 * @param interrupted its server has restarted or stopped being the primary, and that has been counted
 * @param duplicated another server of the cluster has at some time granted its key too
 */
public record HoldStatus(boolean overdue, int samplesToConfirm, boolean interrupted, boolean duplicated) {
    static final HoldStatus NEW = new HoldStatus(false, 0, false, false);

    private static final int SAMPLES_AFTER_GAP = 6;

    HoldStatus seenAgain(boolean afterGap) {
        int left = afterGap ? SAMPLES_AFTER_GAP : Math.max(0, samplesToConfirm - 1);
        return left == samplesToConfirm ? this : new HoldStatus(overdue, left, interrupted, duplicated);
    }

    HoldStatus withOverdue(boolean now) {
        return now == overdue ? this : new HoldStatus(now, samplesToConfirm, interrupted, duplicated);
    }

    HoldStatus withInterrupted(boolean now) {
        return new HoldStatus(overdue, samplesToConfirm, now, duplicated);
    }

    HoldStatus markedDuplicated() {
        return new HoldStatus(overdue, samplesToConfirm, interrupted, true);
    }
}
