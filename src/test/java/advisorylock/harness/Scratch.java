package advisorylock.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Temporary files and free ports. When the JVM ends, so does every {@link Child}, and the files are deleted. */
public final class Scratch {
    private static final Path ROOT = Unchecked.get(() -> Files.setPosixFilePermissions(
            Files.createTempDirectory("advisory-lock-"), PosixFilePermissions.fromString("rwx--x--x")));
    private static final AtomicInteger NEXT_NAME = new AtomicInteger();

    // Below the ephemeral range, so that no outgoing connection takes the port of a server that is restarting.
    private static final int FIRST_PORT = 12_000;
    private static final int PORTS = 20_000;
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

    /** Whoever holds a UDP port owns the TCP port of that number. This keeps test runs in other JVMs off it. */
    private static final Queue<DatagramSocket> RESERVATIONS = new ConcurrentLinkedQueue<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            Child.closeAll();
            delete(ROOT);
        }));
    }

    private Scratch() {}

    /** A path that does not exist yet. */
    public static Path path(String name) {
        return ROOT.resolve(NEXT_NAME.incrementAndGet() + "-" + name);
    }

    public static Path directory(String name) {
        return Unchecked.get(() -> Files.createDirectory(path(name)));
    }

    public static Path file(String name, String content) {
        return Unchecked.get(() -> Files.writeString(path(name), content));
    }

    /** A file that only the servers' account can read, as PostgreSQL demands of a private key. */
    public static Path serverFile(String name, String content) {
        Path file = file(name, content);
        Unchecked.run(() -> Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------")));
        return ServerAccount.own(file);
    }

    /** A TCP port that is the caller's until this JVM ends, also while nothing listens on it. */
    public static int freePort() {
        while (true) {
            int port = FIRST_PORT + Math.floorMod(NEXT_PORT.incrementAndGet(), PORTS);
            InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
            try (Socket probe = new Socket()) {
                RESERVATIONS.add(new DatagramSocket(address));
                probe.setReuseAddress(true);
                probe.bind(address);
                return port;
            } catch (BindException taken) {
                // Try the next one.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static boolean isMentionedIn(String text) {
        return text.contains(ROOT.toString());
    }

    static void delete(Path tree) {
        Unchecked.run(() -> {
            try (Stream<Path> paths = Files.walk(tree)) {
                paths.sorted(Comparator.reverseOrder())
                        .forEach(path -> path.toFile().delete());
            }
        });
    }
}
