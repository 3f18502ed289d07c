package advisorylock.source.pool;

import advisorylock.lock.Clock;
import advisorylock.lock.Problem.Reason;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** Knows where a host name leads. It looks the name up in the background, once at a time, since a resolver can hang. */
final class DnsWatcher {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final String host;
    private final boolean isIpAddress;
    private final Clock clock;
    private final Executor lookups;
    private volatile long askedAtNanos;

    /** The list is empty if the name does not resolve. */
    private volatile CompletableFuture<List<InetAddress>> addresses = CompletableFuture.completedFuture(List.of());

    DnsWatcher(String host, Clock clock, Executor lookups) {
        this.host = host;
        this.isIpAddress = host.contains(":") || host.chars().allMatch(c -> c == '.' || Character.isDigit(c));
        this.clock = clock;
        this.lookups = lookups;
    }

    /** Leaves the address in the JVM's cache for the driver, whose own lookup has no timeout. */
    void awaitAddress(Deadline deadline) throws LoginFailure {
        if (!isIpAddress && deadline.await(lookUp()).orElse(List.of()).isEmpty()) {
            throw new LoginFailure(Reason.CONNECT, "the host name does not resolve", "Check the host in url, and DNS.");
        }
    }

    /** Whether the name no longer has this address. False while the resolver is down. */
    boolean hasMovedFrom(InetAddress inUse) {
        if (isIpAddress) {
            return false;
        }
        List<InetAddress> known = addresses.getNow(List.of());
        if (clock.nowNanos() - askedAtNanos > PERIOD_NANOS) {
            try {
                var unused = lookUp();
            } catch (RejectedExecutionException | OutOfMemoryError noThread) {
                // The open connection can be sampled without it.
            }
        }
        return !known.isEmpty() && !known.contains(inUse);
    }

    private synchronized CompletableFuture<List<InetAddress>> lookUp() {
        if (addresses.isDone()) {
            askedAtNanos = clock.nowNanos();
            addresses = CompletableFuture.supplyAsync(this::resolve, lookups);
        }
        return addresses;
    }

    private List<InetAddress> resolve() {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return List.of();
        }
    }
}
