package advisorylock.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import advisorylock.report.LockTracker;
import advisorylock.report.Report;
import advisorylock.storage.StateFormat;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers each request, by its exact path. */
final class Routes implements HttpHandler {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 10_000;
    private static final Set<String> PROBE_PATHS = Set.of("/-/healthy", "/-/ready");
    private static final Set<String> GUARDED_PATHS =
            Set.of("/", "/metrics", "/api/v1/locks", "/api/v1/history", "/api/v1/suggest", "/api/v1/state");

    private static final String LANDING_PAGE = """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <title>advisory-lock-exporter</title>
            <h1>advisory-lock-exporter</h1>
            <p>Ages and waiters of PostgreSQL advisory locks, and of MySQL and MariaDB user-level locks.</p>
            <ul>
            <li><a href="metrics">/metrics</a>: for Prometheus</li>
            <li><a href="api/v1/locks">/api/v1/locks</a>: who holds what, worst first</li>
            <li><a href="api/v1/history">/api/v1/history</a>: troubled holds that have ended, newest first</li>
            <li><a href="api/v1/suggest">/api/v1/suggest</a>: rules for the locks that have no name yet</li>
            <li><a href="-/healthy">/-/healthy</a> and <a href="-/ready">/-/ready</a>: for probes</li>
            </ul>
            </html>
            """;

    private interface Listing {
        byte[] encode(String cluster, String lock, int limit);
    }

    private final Supplier<Report> reports;
    private final LockTracker tracker;
    private final Supplier<MetricsPage> metrics;
    private final Supplier<Access> access;
    private final Consumer<RuntimeException> bugs;
    private final ResponseMemoryBudget unread =
            new ResponseMemoryBudget(Runtime.getRuntime().maxMemory() / 16);

    // Each of these takes memory while it is built or sent, so requests take turns. No kind waits for another.
    private final Semaphore scrapeTurns = new Semaphore(1, true);
    private final Semaphore listingTurns = new Semaphore(2, true);
    private final Semaphore stateTurns = new Semaphore(2, true);

    Routes(
            Supplier<Report> reports,
            LockTracker tracker,
            Supplier<MetricsPage> metrics,
            Supplier<Access> access,
            Consumer<RuntimeException> bugs) {
        this.reports = reports;
        this.tracker = tracker;
        this.metrics = metrics;
        this.access = access;
        this.bugs = bugs;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
            try {
                route(exchange);
            } catch (RuntimeException e) {
                bugs.accept(e);

                Answer.text(500, "The exporter failed to answer; see its log.").sendTo(exchange);
            }
        } catch (InterruptedException e) {
            throw new IOException("the request ran out of time while it waited for its turn", e);
        } finally {
            unread.remove(Thread.currentThread());
        }
    }

    private void route(HttpExchange exchange) throws IOException, InterruptedException {
        String path = String.valueOf(exchange.getRequestURI().getRawPath());
        String method = exchange.getRequestMethod();
        Access current = access.get();
        if (!PROBE_PATHS.contains(path) && !GUARDED_PATHS.contains(path)) {
            Answer.text(404, "Not found.").sendTo(exchange);
        } else if (!method.equals("GET") && !method.equals("HEAD")) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            Answer.text(405, "Only GET and HEAD are allowed.").sendTo(exchange);
        } else if (PROBE_PATHS.contains(path)) {
            Answer.text(200, "OK").sendTo(exchange);
        } else if (!current.acceptsCertificateOf(exchange)) {
            // Only a new handshake can bring a certificate, and a scraper would keep this connection for ever.
            exchange.getResponseHeaders().set("Connection", "close");
            Answer.text(403, "A client certificate is required.").sendTo(exchange);
        } else if (!current.acceptsTokenOf(exchange)) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            Answer.text(401, "A valid bearer token is required.").sendTo(exchange);
        } else if (path.equals("/api/v1/state") && method.equals("GET")) {
            streamState(exchange);
        } else {
            answer(path, exchange).sendTo(exchange);
        }
    }

    private Answer answer(String path, HttpExchange exchange) throws IOException, InterruptedException {
        return switch (path) {
            case "/metrics" -> scrape(exchange);
            case "/api/v1/locks" ->
                listing(
                        exchange,
                        (cluster, lock, limit) -> ApiJson.locks(reports.get().list(cluster, lock, limit), false));
            case "/api/v1/history" ->
                listing(exchange, (cluster, lock, limit) -> ApiJson.history(tracker.history(cluster, lock, limit)));
            case "/api/v1/suggest" ->
                build(Answer.TEXT, () -> tracker.suggestRules(reports.get()).getBytes(UTF_8));
            // Only HEAD gets here.
            case "/api/v1/state" -> new Answer(200, Answer.JSON, new byte[0]);
            default -> new Answer(200, "text/html; charset=utf-8", LANDING_PAGE.getBytes(UTF_8));
        };
    }

    /** A scrape is never refused for the sake of clients that have stopped reading. */
    private Answer scrape(HttpExchange exchange) throws IOException, InterruptedException {
        scrapeTurns.acquire();
        try {
            unread.makeRoom();
            return unread.add(metrics.get().answer(exchange));
        } finally {
            scrapeTurns.release();
        }
    }

    private Answer listing(HttpExchange exchange, Listing listing) throws InterruptedException {
        Map<String, String> query = query(exchange);
        if (!Set.of("db_cluster", "lock", "limit").containsAll(query.keySet())) {
            return Answer.text(400, "The parameters are db_cluster, lock and limit.");
        }
        String limit = query.getOrDefault("limit", "");
        if (!limit.matches("\\d{0,9}")) {
            return Answer.text(400, "limit must be a whole number; at most " + MAX_LIMIT + " locks are listed.");
        }
        int most = limit.isEmpty() ? DEFAULT_LIMIT : Math.min(MAX_LIMIT, Integer.parseInt(limit));
        return build(
                Answer.JSON,
                () -> listing.encode(query.getOrDefault("db_cluster", ""), query.getOrDefault("lock", ""), most));
    }

    private Answer build(String contentType, Supplier<byte[]> body) throws InterruptedException {
        listingTurns.acquire();
        try {
            return unread.isFull()
                    ? Answer.text(503, "Other clients are still reading large answers; try again shortly.")
                    : unread.add(new Answer(200, contentType, body.get()));
        } finally {
            listingTurns.release();
        }
    }

    private void streamState(HttpExchange exchange) throws IOException, InterruptedException {
        stateTurns.acquire();
        try {
            exchange.getResponseHeaders().set("Content-Type", Answer.JSON);
            exchange.sendResponseHeaders(200, 0);
            StateFormat.write(tracker.save(), exchange.getResponseBody());
        } finally {
            stateTurns.release();
        }
    }

    /** A repeated parameter keeps its first value. The server has already refused a malformed escape. */
    private static Map<String, String> query(HttpExchange exchange) {
        Map<String, String> parameters = new HashMap<>();
        for (String pair :
                requireNonNullElse(exchange.getRequestURI().getRawQuery(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (!pair.isEmpty()) {
                parameters.putIfAbsent(
                        URLDecoder.decode(parts[0], UTF_8), parts.length > 1 ? URLDecoder.decode(parts[1], UTF_8) : "");
            }
        }
        return parameters;
    }
}
