package advisorylock.source;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Knows where a host name leads. It looks names up in the background, one at a time, since a resolver can hang. */
final class HostWatch {
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(5);

    private final String host;
    private final Executor lookups;
    private final boolean literal;
    private long askedAt;

    /** Empty if the name does not resolve. */
    private CompletableFuture<List<InetAddress>> addresses = CompletableFuture.completedFuture(List.of());

    HostWatch(String host, Executor lookups) {
        this.host = host;
        this.lookups = lookups;
        this.literal = host.contains(":") || host.chars().allMatch(c -> c == '.' || Character.isDigit(c));
    }

    /** Leaves the address in the JVM's cache, where the driver, whose own lookup has no timeout, then finds it. */
    void awaitAddress(long deadline) throws IOException {
        if (literal) {
            return;
        }
        lookUp();
        if (addresses
                .copy()
                .completeOnTimeout(List.of(), deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                .join()
                .isEmpty()) {
            throw new UnknownHostException(host);
        }
    }

    /** Whether the name no longer has the address that is in use. A connection outlives a resolver that is down. */
    boolean hasMovedFrom(@Nullable InetAddress inUse) {
        if (literal || inUse == null) {
            return false;
        }
        List<InetAddress> known = addresses.getNow(List.of());
        if (System.nanoTime() - askedAt > PERIOD) {
            lookUp();
        }
        return !known.isEmpty() && !known.contains(inUse);
    }

    private void lookUp() {
        if (addresses.isDone()) {
            askedAt = System.nanoTime();
            addresses = CompletableFuture.supplyAsync(this::resolve, lookups);
        }
    }

    private List<InetAddress> resolve() {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return List.of();
        }
    }
}
