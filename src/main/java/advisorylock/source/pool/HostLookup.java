package advisorylock.source.pool;

import advisorylock.lock.Problem;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Knows where a host name leads. It looks the name up on another thread, once at a time, since a resolver can hang. */
public final class HostLookup {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** The error is empty if there are addresses. It continues a sentence that begins with the host name. */
    public record Answer(List<String> addresses, String error) {
        public static Answer failed(String error) {
            return new Answer(List.of(), error);
        }
    }

    private final String host;
    private final boolean isIpAddress;
    private final Executor threads;
    private long askedAtNanos;
    private CompletableFuture<Answer> latest = CompletableFuture.completedFuture(Answer.failed("is not known yet"));

    public HostLookup(String host, Executor threads) {
        this.host = host;
        this.isIpAddress = host.contains(":") || host.chars().allMatch(c -> c == '.' || Character.isDigit(c));
        this.threads = threads;
    }

    /** A look-up that outlasts the deadline goes on, and the next call waits for it instead of starting another. */
    public Answer ask(Deadline deadline) {
        try {
            return await(deadline);
        } catch (RejectedExecutionException e) {
            return Answer.failed("could not be looked up, because the operating system refused a new thread");
        }
    }

    private Answer await(Deadline deadline) {
        return deadline.await(begin(deadline.clock().nowNanos()))
                .orElse(Answer.failed("does not resolve: no answer from DNS within sampling.timeout"));
    }

    /** Leaves the address in the JVM's cache for the driver, whose own lookup has no timeout. */
    void requireAddress(Deadline deadline) throws LoginFailure {
        String error = isIpAddress ? "" : await(deadline).error();
        if (!error.isEmpty()) {
            throw new LoginFailure(Problem.Reason.CONNECT, "the host name " + error, "Check the host in url, and DNS.");
        }
    }

    /** Whether the name no longer had this address at the latest look-up. False while the resolver is down. */
    synchronized boolean hasMovedFrom(InetAddress inUse, long nowNanos) {
        List<String> known = latest.isDone() ? latest.join().addresses() : List.of();
        if (!isIpAddress && nowNanos - askedAtNanos > PERIOD_NANOS) {
            try {
                var unused = begin(nowNanos);
            } catch (RejectedExecutionException e) {
                // The open connection can be sampled without it.
            }
        }
        return !known.isEmpty() && !known.contains(inUse.getHostAddress());
    }

    private synchronized Future<Answer> begin(long nowNanos) {
        if (latest.isDone()) {
            askedAtNanos = nowNanos;
            latest = CompletableFuture.supplyAsync(this::resolve, threads);
        }
        return latest;
    }

    private Answer resolve() {
        try {
            // Sorted, since DNS servers shuffle their answers.
            Stream<String> addresses = Stream.of(InetAddress.getAllByName(host)).map(InetAddress::getHostAddress);
            return new Answer(addresses.distinct().sorted().toList(), "");
        } catch (UnknownHostException e) {
            return Answer.failed("does not resolve");
        }
    }
}
