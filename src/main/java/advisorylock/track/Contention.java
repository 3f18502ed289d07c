package advisorylock.track;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who wants a hold's key, now and over its life. Moments are in nanoseconds, and {@link Timeline#NEVER} until then.
 *
 * @param waiters longest first, like the pollers
 * @param samplesWanted in how many samples it had a waiter or a poller
 * @param firstOverdueAt when the current run of overdue contenders began
 * @param blocking contenders have been overdue for long enough to page, and may still come back
 * @param named the contender that a notification names, which changes seldom, since it has a series
 */
public record Contention(
        List<Contender> waiters,
        List<Contender> pollers,
        Peaks peaks,
        int samplesWanted,
        long lastWantedAt,
        long firstOverdueAt,
        long lastOverdueAt,
        boolean blocking,
        @Nullable Named named) {
    public static final Contention NONE = new Contention(
            List.of(), List.of(), new Peaks(0, 0, 0), 0, Timeline.NEVER, Timeline.NEVER, Timeline.NEVER, false, null);

    /** The most that a hold has had at once, and the longest that one of them waited or polled. */
    public record Peaks(int waiters, int pollers, long longestWaitNanos) {
        Peaks max(int waitersNow, int pollersNow, long waitNanos) {
            return new Peaks(
                    Math.max(waiters, waitersNow),
                    Math.max(pollers, pollersNow),
                    Math.max(longestWaitNanos, waitNanos));
        }
    }

    /** A contender as it was last seen, and when it was chosen. */
    public record Named(Contender contender, long chosenAt) {}

    public boolean hasOverdueContender() {
        return waiters.stream().anyMatch(Contender::overdue) || pollers.stream().anyMatch(Contender::overdue);
    }

    public int size() {
        return waiters.size() + pollers.size();
    }

    /** With only the longest few contenders, for keeping. */
    public Contention limitedTo(int most) {
        List<Contender> few = waiters.stream().limit(most).toList();
        List<Contender> fewPollers = pollers.stream().limit(most).toList();
        return new Contention(
                few, fewPollers, peaks, samplesWanted, lastWantedAt, firstOverdueAt, lastOverdueAt, blocking, named);
    }

    /** Forgets that contenders were overdue, for a hold whose limits have been raised. */
    Contention pardoned() {
        return new Contention(
                waiters, pollers, peaks, samplesWanted, lastWantedAt, Timeline.NEVER, Timeline.NEVER, false, named);
    }

    Contention shifted(long nanos) {
        return new Contention(
                waiters,
                pollers,
                peaks,
                samplesWanted,
                Timeline.shift(lastWantedAt, nanos),
                Timeline.shift(firstOverdueAt, nanos),
                Timeline.shift(lastOverdueAt, nanos),
                blocking,
                named == null ? null : new Named(named.contender, named.chosenAt + nanos));
    }
}
