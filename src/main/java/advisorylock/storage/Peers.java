package advisorylock.storage;

import advisorylock.report.TrackerState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Asks other exporters for their state: every address of every name, side by side, within one deadline. */
public final class Peers {
    private static final int MOST_ADDRESSES_FOR_A_NAME = 100;

    /** Fetches the state from one address of a peer's host. */
    public interface Client {
        TrackerState fetch(URI peer, String address) throws IOException;
    }

    /** What came of asking one address, or of a name that led to none. */
    public sealed interface Reply {}

    public record Answered(String peer, TrackerState state) implements Reply {}

    public record Failed(String peer, String error) implements Reply {}

    private final Client client;
    private final Executor threads;
    private final long deadlineNanos;

    /** The time starts now. */
    public Peers(Client client, Executor threads, Duration timeout) {
        this.client = client;
        this.threads = threads;
        this.deadlineNanos = System.nanoTime() + timeout.toNanos();
    }

    /** The result is there by the deadline, and is never an exception. */
    public CompletableFuture<List<Reply>> ask(List<URI> peers) {
        return all(peers.stream().distinct().map(this::askEveryAddress));
    }

    private CompletableFuture<List<Reply>> askEveryAddress(URI peer) {
        return inTime(() -> addressesOf(peer), trouble -> List.<String>of())
                .thenCompose(addresses -> addresses.isEmpty()
                        ? CompletableFuture.completedFuture(
                                List.<Reply>of(new Failed(peer.toString(), "its name does not resolve")))
                        : all(addresses.stream().map(address -> askAddress(peer, address))));
    }

    private static List<String> addressesOf(URI peer) {
        try {
            return Stream.of(InetAddress.getAllByName(peer.getHost()))
                    .map(InetAddress::getHostAddress)
                    .distinct()
                    .limit(MOST_ADDRESSES_FOR_A_NAME)
                    .toList();
        } catch (UnknownHostException e) {
            return List.of();
        }
    }

    private CompletableFuture<List<Reply>> askAddress(URI peer, String address) {
        String name = address.equals(peer.getHost()) ? peer.toString() : peer + " at " + address;
        Function<String, List<Reply>> failed = error -> List.of(new Failed(name, error));
        return inTime(
                () -> {
                    try {
                        return List.of(new Answered(name, client.fetch(peer, address)));
                    } catch (IOException e) {
                        return failed.apply(String.valueOf(e.getMessage()));
                    }
                },
                failed);
    }

    private <T> CompletableFuture<T> inTime(Supplier<T> task, Function<String, T> onTrouble) {
        try {
            return CompletableFuture.supplyAsync(task, threads)
                    .completeOnTimeout(
                            onTrouble.apply("it did not answer in time"),
                            deadlineNanos - System.nanoTime(),
                            TimeUnit.NANOSECONDS)
                    .exceptionally(fault -> onTrouble.apply("the request could not be made"));
        } catch (RejectedExecutionException e) {
            return CompletableFuture.completedFuture(onTrouble.apply("the operating system refused a new thread"));
        }
    }

    private static CompletableFuture<List<Reply>> all(Stream<CompletableFuture<List<Reply>>> parts) {
        return parts.reduce(
                CompletableFuture.completedFuture(List.of()),
                (left, right) -> left.thenCombine(
                        right,
                        (some, more) ->
                                Stream.concat(some.stream(), more.stream()).toList()));
    }
}
