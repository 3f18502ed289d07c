package advisorylock.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The network between the exporter and one server, on loopback, and its ways of failing. */
final class Relay implements AutoCloseable {
    enum Mode {
        PASS,
        /** Accepts connections, and passes nothing on. */
        FREEZE,
        /** Ends its connections, and refuses new ones. */
        REFUSE,
        /** Passes nothing on, and leaves attempts to connect unanswered. */
        DROP,
        /** Answers one byte at a time, each soon enough for any timeout on a single read. */
        TRICKLE,
        /** Ends a connection as soon as the client sends the query that follows its login. */
        HANG_UP_AFTER_LOGIN
    }

    private final InetSocketAddress address;
    private volatile int target;
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final Set<Socket> forgotten = ConcurrentHashMap.newKeySet();
    private final Queue<Closeable> listening = new ConcurrentLinkedQueue<>();
    private final AtomicInteger accepted = new AtomicInteger();
    private volatile Mode mode = Mode.REFUSE;
    private Thread acceptor;

    Relay(Server server) {
        this(server, new InetSocketAddress(InetAddress.getLoopbackAddress(), Scratch.freePort()));
    }

    Relay(Server server, InetSocketAddress address) {
        this.address = address;
        target = server.port();
        set(Mode.PASS);
    }

    String member() {
        return address.getAddress().getHostAddress() + ":" + address.getPort();
    }

    /** As a balancer does: new connections go to this server. */
    void leadTo(Server server) {
        target = server.port();
    }

    int accepted() {
        return accepted.get();
    }

    int open() {
        return clients.size();
    }

    /** As a firewall does that has lost its state: today's connections go silent, and new ones work. */
    void forgetConnections() {
        forgotten.addAll(clients);
    }

    void set(Mode next) {
        mode = next;
        Unchecked.run(() -> {
            while (!listening.isEmpty()) {
                listening.remove().close();
            }
            if (acceptor != null) {
                // The port is taken until this thread has left accept().
                acceptor.join();
            }
            switch (next) {
                case REFUSE -> clients.forEach(client -> Unchecked.run(client::close));
                case DROP -> listenWithFullQueue();
                default -> {
                    ServerSocket listener = listen(50);
                    acceptor = inBackground(() -> acceptAll(listener));
                }
            }
        });
    }

    private ServerSocket listen(int backlog) {
        Callable<ServerSocket> bind = () -> new ServerSocket(address.getPort(), backlog, address.getAddress());
        // A process that another test is just starting holds a copy of the closed listener for a moment.
        ServerSocket listener = Wait.patiently()
                .ignoreExceptionsMatching(e -> String.valueOf(e.getMessage()).contains("already in use"))
                .until(() -> Unchecked.get(bind), ServerSocket::isBound);
        listening.add(listener);
        return listener;
    }

    /** The kernel drops a SYN for which the queue has no room. */
    private void listenWithFullQueue() throws IOException {
        listen(1);
        for (int i = 0; i < 3; i++) {
            SocketChannel filler = SocketChannel.open();
            listening.add(filler);
            filler.configureBlocking(false);
            filler.connect(address);
        }
    }

    private void acceptAll(ServerSocket listener) throws IOException {
        while (true) {
            Socket client = listener.accept();
            accepted.incrementAndGet();
            clients.add(client);
            inBackground(() -> serve(client));
        }
    }

    private void serve(Socket client) throws IOException {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
            inBackground(() -> {
                try {
                    copy(server, client, client);
                } finally {
                    if (!isSilent(client)) {
                        client.close();
                    }
                }
            });
            copy(client, server, client);
        } finally {
            clients.remove(client);
        }
    }

    private void copy(Socket from, Socket to, Socket client) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[8192];
        while (true) {
            boolean trickling = mode == Mode.TRICKLE && to.equals(client);
            int length = from.getInputStream().read(buffer, 0, trickling ? 1 : buffer.length);
            if (length < 0 || (mode == Mode.HANG_UP_AFTER_LOGIN && isQuery(buffer, length))) {
                return;
            }
            if (trickling) {
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            }
            if (!isSilent(client)) {
                to.getOutputStream().write(buffer, 0, length);
            }
        }
    }

    private boolean isSilent(Socket client) {
        return mode == Mode.FREEZE || mode == Mode.DROP || forgotten.contains(client);
    }

    private static boolean isQuery(byte[] buffer, int length) {
        return new String(buffer, 0, length, UTF_8).matches("(?s).*(SELECT|SHOW) .*");
    }

    private static Thread inBackground(Unchecked.Action work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (Exception closed) {
                        // Closing a socket is how this work ends.
                    }
                },
                "relay");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    @Override
    public void close() {
        set(Mode.REFUSE);
    }
}
