package advisorylock.source;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Notices when a host name leads somewhere new. It looks names up in the background, since a resolver can hang. */
final class HostWatch {
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(5);

    private final String host;
    private final Executor lookups;
    private final boolean literal;
    private long askedAt = System.nanoTime();
    private CompletableFuture<Optional<InetAddress>> abandoned = CompletableFuture.completedFuture(Optional.empty());

    HostWatch(String host, Executor lookups) {
        this.host = host;
        this.lookups = lookups;
        this.literal = host.contains(":") || host.chars().allMatch(c -> c == '.' || Character.isDigit(c));
    }

    /** Whether the name no longer has the address that is in use, as far as is known yet. */
    boolean hasMovedFrom(@Nullable InetAddress inUse) {
        if (literal || inUse == null || !abandoned.isDone()) {
            return false;
        }
        if (abandoned.join().equals(Optional.of(inUse))) {
            abandoned = CompletableFuture.completedFuture(Optional.empty());
            return true;
        }
        if (System.nanoTime() - askedAt > PERIOD) {
            askedAt = System.nanoTime();
            abandoned = CompletableFuture.supplyAsync(() -> Optional.of(inUse).filter(this::isAbandoned), lookups);
        }
        return false;
    }

    private boolean isAbandoned(InetAddress address) {
        try {
            return !List.of(InetAddress.getAllByName(host)).contains(address);
        } catch (UnknownHostException e) {
            // A working connection outlives a resolver that is down.
            return false;
        }
    }
}
