package advisorylock.source.pool;

import advisorylock.lock.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The moment by which something must be done. */
public record Deadline(Clock clock, long atNanos) {
    public static Deadline after(Duration timeout, Clock clock) {
        return new Deadline(clock, clock.nowNanos() + timeout.toNanos());
    }

    public boolean hasPassed() {
        return remainingMillis() == 0;
    }

    /** Rounded up, so that the deadline has passed after a wait of this length. */
    public int remainingMillis() {
        return (int) Math.min(Integer.MAX_VALUE, Math.max(0, atNanos - clock.nowNanos() + 999_999) / 1_000_000);
    }

    /** The result, or empty if it does not come in time. */
    <T> Optional<T> await(Future<T> result) {
        try {
            return Optional.of(result.get(remainingMillis(), TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        }
    }

    Deadline halfway() {
        return new Deadline(clock, atNanos - (atNanos - clock.nowNanos()) / 2);
    }
}
