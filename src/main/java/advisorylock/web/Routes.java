package advisorylock.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import advisorylock.storage.StateFormat;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.prometheus.metrics.model.registry.MetricNameFilter;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers each request, by its exact path. */
final class Routes implements HttpHandler {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 10_000;

    /** The server copies each write into a buffer of twice its size, and keeps that for the connection. */
    private static final int WRITE_BYTES = 32 * 1024;

    /** How much of the heap may wait for slow readers before no more is built. */
    private static final long MAX_UNSENT_BYTES = Runtime.getRuntime().maxMemory() / 16;

    private static final Set<String> GUARDED_PATHS =
            Set.of("/", "/metrics", "/api/v1/locks", "/api/v1/history", "/api/v1/suggest", "/api/v1/state");

    /** Stands for the state, which is written while it is sent. */
    private static final Answer STATE = new Answer(200, "application/json", new byte[0], false);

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
            <li><a href="-/healthy">/-/healthy</a> and <a href="-/ready">/-/ready</a>: for probes</li>
            </ul>
            </html>
            """;

    /** A body that was {@code built} for one request stays in memory for as long as its client takes to read it. */
    @SuppressWarnings("ArrayRecordComponent") // answers are never compared
    private record Answer(int status, String contentType, byte[] body, boolean built) {
        static Answer text(int status, String text) {
            return new Answer(status, "text/plain; charset=utf-8", (text + "\n").getBytes(UTF_8), false);
        }
    }

    private final Content content;
    private final Exposition exposition;
    private final Supplier<Access> access;
    private final Consumer<RuntimeException> errors;

    /** Listings are built for each request, so few are built at once. */
    private final Semaphore building = new Semaphore(2);

    private final AtomicLong unsentBytes = new AtomicLong();

    Routes(Content content, Exposition exposition, Supplier<Access> access, Consumer<RuntimeException> errors) {
        this.content = content;
        this.exposition = exposition;
        this.access = access;
        this.errors = errors;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Answer answer;
            try {
                answer = answer(exchange);
            } catch (RuntimeException e) {
                errors.accept(e);
                answer = Answer.text(500, "The exporter failed to answer; see its log.");
            }
            try {
                send(exchange, answer);
            } finally {
                unsentBytes.addAndGet(answer.built ? -answer.body.length : 0);
            }
        }
    }

    private Answer answer(HttpExchange exchange) {
        String path = String.valueOf(exchange.getRequestURI().getRawPath());
        boolean probe = path.equals("/-/healthy") || path.equals("/-/ready");
        if (!probe && !GUARDED_PATHS.contains(path)) {
            return Answer.text(404, "Not found.");
        }
        if (!exchange.getRequestMethod().equals("GET")
                && !exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            return Answer.text(405, "Only GET and HEAD are allowed.");
        }
        if (probe) {
            return Answer.text(200, "OK");
        }
        Access current = access.get();
        if (!current.acceptsCertificateOf(exchange)) {
            // Only a new handshake can bring one, and a scraper would keep this connection for ever.
            exchange.getResponseHeaders().set("Connection", "close");
            return Answer.text(403, "A client certificate is required.");
        }
        if (!current.acceptsTokenOf(exchange)) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            return Answer.text(401, "A valid bearer token is required.");
        }
        return switch (path) {
            case "/metrics" -> metrics(exchange);
            case "/api/v1/locks" ->
                listing(
                        query(exchange),
                        (cluster, lock, limit) -> ApiJson.locks(content.report().list(cluster, lock, limit), false));
            case "/api/v1/history" ->
                listing(
                        query(exchange),
                        (cluster, lock, limit) -> ApiJson.history(content.history(cluster, lock, limit)));
            case "/api/v1/suggest" ->
                build(
                        "text/plain; charset=utf-8",
                        () -> content.suggestedRules().getBytes(UTF_8));
            case "/api/v1/state" -> STATE;
            default -> new Answer(200, "text/html; charset=utf-8", LANDING_PAGE.getBytes(UTF_8), false);
        };
    }

    private Answer metrics(HttpExchange exchange) {
        Headers request = exchange.getRequestHeaders();
        boolean gzip = request.getOrDefault("Accept-Encoding", List.of()).stream()
                .anyMatch(encodings -> encodings.contains("gzip"));
        Exposition.Format format = exposition.negotiate(request.getFirst("Accept"), gzip);
        List<String> names = query(exchange).get("name[]");
        String type = format.writer().getContentType();
        Answer answer = names == null
                ? new Answer(200, type, content.scrape(format), false)
                : build(type, () -> Exposition.encode(only(names, content.metrics()), format));
        if (gzip && answer.status == 200) {
            exchange.getResponseHeaders().set("Content-Encoding", "gzip");
        }
        return answer;
    }

    private static MetricSnapshots only(List<String> names, MetricSnapshots all) {
        MetricNameFilter filter =
                MetricNameFilter.builder().nameMustBeEqualTo(names).build();
        return new MetricSnapshots(all.stream()
                .filter(metric -> filter.test(metric.getMetadata().getPrometheusName()))
                .toList());
    }

    private interface Listing {
        byte[] encode(String cluster, String lock, int limit);
    }

    private Answer listing(Map<String, List<String>> query, Listing listing) {
        if (!Set.of("db_cluster", "lock", "limit").containsAll(query.keySet())) {
            return Answer.text(400, "The parameters are db_cluster, lock and limit.");
        }
        String limit = first(query, "limit");
        if (!limit.matches("\\d{0,9}")) {
            return Answer.text(400, "limit must be a whole number; at most " + MAX_LIMIT + " locks are listed.");
        }
        int most = limit.isEmpty() ? DEFAULT_LIMIT : Math.min(MAX_LIMIT, Integer.parseInt(limit));
        return build("application/json", () -> listing.encode(first(query, "db_cluster"), first(query, "lock"), most));
    }

    private Answer build(String contentType, Supplier<byte[]> builder) {
        building.acquireUninterruptibly();
        try {
            if (unsentBytes.get() > MAX_UNSENT_BYTES) {
                return Answer.text(503, "Other clients are still reading large answers; try again shortly.");
            }
            byte[] body = builder.get();
            unsentBytes.addAndGet(body.length);
            return new Answer(200, contentType, body, true);
        } finally {
            building.release();
        }
    }

    private static String first(Map<String, List<String>> query, String name) {
        return query.getOrDefault(name, List.of("")).get(0);
    }

    /** The server has already refused a malformed escape. */
    private static Map<String, List<String>> query(HttpExchange exchange) {
        Map<String, List<String>> parameters = new HashMap<>();
        for (String pair :
                requireNonNullElse(exchange.getRequestURI().getRawQuery(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (!pair.isEmpty()) {
                parameters
                        .computeIfAbsent(URLDecoder.decode(parts[0], UTF_8), name -> new ArrayList<>())
                        .add(parts.length > 1 ? URLDecoder.decode(parts[1], UTF_8) : "");
            }
        }
        return parameters;
    }

    private void send(HttpExchange exchange, Answer answer) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", answer.contentType);
        exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
        if (answer == STATE && exchange.getRequestMethod().equals("GET")) {
            exchange.sendResponseHeaders(answer.status, 0);
            StateFormat.write(content.state(), exchange.getResponseBody());
            return;
        }
        int length = exchange.getRequestMethod().equals("HEAD") ? 0 : answer.body.length;
        exchange.sendResponseHeaders(answer.status, length == 0 ? -1 : length);
        for (int sent = 0; sent < length; sent += WRITE_BYTES) {
            exchange.getResponseBody().write(answer.body, sent, Math.min(WRITE_BYTES, length - sent));
        }
    }
}
