package advisorylock.web;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Address;
import advisorylock.metrics.MetricsCollector;
import advisorylock.report.LockTracker;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLParameters;

/** The web port. Each connection can have a thread, so that stalled clients cannot keep others waiting. */
public final class WebServer implements AutoCloseable {

    /** A connection takes up to 128 KiB of heap with TLS, and all of them together may take half. */
    private static final int MAX_CONNECTIONS =
            (int) Math.min(1024, Runtime.getRuntime().maxMemory() / (256 << 10));

    private static final String RESPONSE_SECONDS = "sun.net.httpserver.maxRspTime";

    private final HttpServer server;
    private final Address address;
    private volatile Access access;

    static {
        // The JDK's server reads these once. A value in JAVA_OPTS wins.
        Properties settings = System.getProperties();
        settings.putIfAbsent("sun.net.httpserver.maxReqTime", "5");
        settings.putIfAbsent(RESPONSE_SECONDS, "30");
        settings.putIfAbsent("sun.net.httpserver.timerMillis", "5000");
        settings.putIfAbsent("sun.net.httpserver.nodelay", "true");
        settings.putIfAbsent("sun.net.httpserver.idleInterval", "130");
        settings.putIfAbsent("jdk.httpserver.maxConnections", Integer.toString(MAX_CONNECTIONS));
    }

    /** Takes the port. Connections wait until {@link #start}. */
    public WebServer(Address listenAddress, Access access) throws IOException {
        this.access = access;
        InetSocketAddress socket = listenAddress.host().isEmpty()
                ? new InetSocketAddress(listenAddress.port())
                : new InetSocketAddress(listenAddress.host(), listenAddress.port());
        if (access.tls() == null) {
            server = HttpServer.create(socket, MAX_CONNECTIONS);
        } else {
            HttpsServer secure = HttpsServer.create(socket, MAX_CONNECTIONS);
            secure.setHttpsConfigurator(new CurrentTls());
            server = secure;
        }
        address = new Address(listenAddress.host(), server.getAddress().getPort());
    }

    public void start(
            MetricsCollector collector,
            LockTracker tracker,
            Executor threads,
            ScheduledExecutorService timer,
            Consumer<RuntimeException> bugs) {
        // The Prometheus client takes a while to load, and the first samples need not wait for that.
        CompletableFuture<MetricsPage> metrics =
                CompletableFuture.supplyAsync(() -> new MetricsPage(collector), threads);
        server.createContext("/", new Routes(collector.reports(), tracker, metrics::join, this::access, bugs));
        server.setExecutor(exchange -> threads.execute(() -> runWithTimeLimit(exchange, timer)));
        server.start();
    }

    /**
     * The JDK's own limit cannot end a TLS client that has stopped reading: it queues behind the blocked write to say
     * goodbye, holding a lock that every request needs. An interrupt closes the connection outright.
     */
    private static void runWithTimeLimit(Runnable exchange, ScheduledExecutorService timer) {
        FutureTask<?> task = new FutureTask<>(exchange, null);
        Future<?> limit = timer.schedule(() -> task.cancel(true), Long.getLong(RESPONSE_SECONDS), TimeUnit.SECONDS);
        task.run();
        limit.cancel(false);
    }

    /** With the port that was picked, if it was 0. */
    public Address address() {
        return address;
    }

    public Access access() {
        return access;
    }

    /** The token and the client CA apply from the next request, the certificate from the next connection. */
    public void use(Access next) {
        access = next;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private final class CurrentTls extends HttpsConfigurator {
        CurrentTls() {
            super(new RotatingTls(() -> requireNonNull(access.tls())).asContext());
        }

        /** Wanted and not needed, since a kubelet's probes have no certificate. */
        @Override
        public void configure(HttpsParameters connection) {
            SSLParameters parameters = requireNonNull(access.tls()).getDefaultSSLParameters();
            parameters.setWantClientAuth(access.wantsClientCertificate());
            connection.setSSLParameters(parameters);
        }
    }
}
