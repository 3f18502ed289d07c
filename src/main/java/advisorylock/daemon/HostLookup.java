package advisorylock.daemon;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Finds the addresses of one host name. A resolver can hang, so it is asked on another thread, once at a time. */
final class HostLookup {
    /** The error is empty if there are addresses. It continues a sentence that begins with the host name. */
    record Answer(List<String> addresses, String error) {
        static Answer failed(String error) {
            return new Answer(List.of(), error);
        }
    }

    private final String host;
    private final Executor threads;
    private Future<Answer> latest = CompletableFuture.completedFuture(Answer.failed("has not been looked up"));

    HostLookup(String host, Executor threads) {
        this.host = host;
        this.threads = threads;
    }

    /** A look-up that outlasts the timeout goes on, and the next call waits for it instead of starting another. */
    Answer ask(Duration timeout) {
        try {
            return begin().get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            return Answer.failed("got no answer from DNS within sampling.timeout");
        } catch (RejectedExecutionException e) {
            return Answer.failed("could not be looked up, because the operating system refused a new thread");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Answer.failed("could not be looked up");
        } catch (ExecutionException e) {
            return Answer.failed("could not be looked up");
        }
    }

    private synchronized Future<Answer> begin() {
        if (latest.isDone()) {
            latest = CompletableFuture.supplyAsync(this::resolve, threads);
        }
        return latest;
    }

    private Answer resolve() {
        try {
            // Sorted, since DNS servers shuffle their answers.
            return new Answer(
                    Stream.of(InetAddress.getAllByName(host))
                            .map(InetAddress::getHostAddress)
                            .distinct()
                            .sorted()
                            .toList(),
                    "");
        } catch (UnknownHostException e) {
            return Answer.failed("does not resolve");
        }
    }
}
