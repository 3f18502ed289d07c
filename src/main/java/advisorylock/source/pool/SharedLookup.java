package advisorylock.source.pool;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks a source that may hang, on a thread of its own. Callers who come meanwhile wait for the same answer. */
final class SharedLookup<T> {
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Supplier<Supplier<T>> newSource;
    private @Nullable Supplier<T> source;
    private @Nullable CompletableFuture<T> answer;
    private long askedAtNanos;

    /** Doubles with each hung thread that is left behind, so that there are never many. */
    private long patienceNanos = FIRST_PATIENCE_NANOS;

    /** A source that has failed, or has hung for too long, is replaced by a new one. */
    SharedLookup(Supplier<Supplier<T>> newSource) {
        this.newSource = newSource;
    }

    /** Empty if there is no answer in time. The source's failure comes as a {@code CompletionException}. */
    Optional<T> get(Deadline deadline) {
        return deadline.await(ask(deadline.clock().nowNanos()));
    }

    private synchronized Future<T> ask(long nowNanos) {
        if (answer != null && !answer.isDone()) {
            if (nowNanos - askedAtNanos < patienceNanos) {
                return answer;
            }
            patienceNanos *= 2;
            source = null;
        }
        if (source == null || (answer != null && answer.isCompletedExceptionally())) {
            source = newSource.get();
        }
        answer = CompletableFuture.supplyAsync(source, task -> {
            Thread thread = new Thread(task, "credentials");
            thread.setDaemon(true);
            thread.start();
        });
        askedAtNanos = nowNanos;
        return answer;
    }
}
