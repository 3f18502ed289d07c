package advisorylock.web;

import advisorylock.metrics.MetricsCollector;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import io.prometheus.metrics.config.ExporterFilterProperties;
import io.prometheus.metrics.config.PrometheusProperties;
import io.prometheus.metrics.exporter.common.PrometheusHttpExchange;
import io.prometheus.metrics.exporter.common.PrometheusHttpRequest;
import io.prometheus.metrics.exporter.common.PrometheusHttpResponse;
import io.prometheus.metrics.exporter.common.PrometheusScrapeHandler;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Has the Prometheus client answer a scrape, with its negotiation, gzip and {@code name[]}. It writes into memory:
 * writing to the socket would keep every series on the heap for as long as a client takes to read.
 */
final class MetricsPage {
    private static final long LONGEST_REUSE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int LARGEST_REUSED_BYTES = 4 << 20;

    /** A page, with all that it depends on. */
    private record Page(List<Object> madeFrom, long atNanos, Answer answer) {}

    private final MetricsCollector collector;
    private final PrometheusScrapeHandler handler;
    private @Nullable Page latest;

    MetricsPage(MetricsCollector collector) {
        this.collector = collector;
        // Built from the defaults, and not from a prometheus.properties that happens to be on this machine.
        PrometheusProperties properties = PrometheusProperties.builder()
                .exporterFilterProperties(ExporterFilterProperties.builder()
                        // Reading each memory pool costs more than a sample does.
                        .excludedPrefixes("jvm_memory_pool", "jvm_memory_init", "jvm_memory_objects")
                        .build())
                .build();
        PrometheusRegistry registry = new PrometheusRegistry();
        registry.register(collector);
        ProcessMetrics.builder(properties).register(registry);
        JvmMemoryMetrics.builder(properties).register(registry);
        handler = new PrometheusScrapeHandler(properties, registry);
    }

    /** A scrape that soon follows another, as from a second Prometheus, gets the same page if nothing has changed. */
    synchronized Answer answer(HttpExchange exchange) throws IOException {
        BufferedExchange buffered = new BufferedExchange(exchange);
        Report report = collector.reports().get();
        long membersUp = report.members().stream().filter(MemberReport::isUp).count();
        List<Object> madeFrom =
                List.of(report.changes(), membersUp, collector.statuses().get(), buffered.request());
        if (latest != null
                && latest.madeFrom.equals(madeFrom)
                && report.atNanos() - latest.atNanos < LONGEST_REUSE_NANOS) {
            return latest.answer;
        }
        latest = null;
        handler.handleRequest(buffered);
        Answer answer = new Answer(buffered.status, buffered.headers, buffered.body.toByteArray());
        if (answer.body().length <= LARGEST_REUSED_BYTES) {
            latest = new Page(madeFrom, report.atNanos(), answer);
        }
        return answer;
    }

    /** The client library's view of a request. */
    private static final class BufferedExchange
            implements PrometheusHttpExchange, PrometheusHttpRequest, PrometheusHttpResponse {
        private final HttpExchange exchange;
        private final ByteArrayOutputStream body = new ByteArrayOutputStream();
        private final Map<String, String> headers = new HashMap<>();
        private int status;

        BufferedExchange(HttpExchange exchange) {
            this.exchange = exchange;
        }

        /** The parts of the request that the library looks at. */
        String request() {
            Headers asked = exchange.getRequestHeaders();
            return getMethod() + " " + getQueryString() + " " + asked.get("Accept") + asked.get("Accept-Encoding");
        }

        @Override
        public PrometheusHttpRequest getRequest() {
            return this;
        }

        @Override
        public PrometheusHttpResponse getResponse() {
            return this;
        }

        @Override
        public String getMethod() {
            return exchange.getRequestMethod();
        }

        @Override
        public String getRequestPath() {
            return exchange.getRequestURI().getPath();
        }

        @Override
        public String getQueryString() {
            return exchange.getRequestURI().getRawQuery();
        }

        /** The library asks only for {@code debug}, whose formats take many times a scrape's memory. */
        @Override
        public @Nullable String getParameter(String name) {
            return null;
        }

        @Override
        public Enumeration<String> getHeaders(String name) {
            return Collections.enumeration(exchange.getRequestHeaders().getOrDefault(name, List.of()));
        }

        @Override
        public void setHeader(String name, String value) {
            headers.put(name, value);
        }

        @Override
        public OutputStream sendHeadersAndGetBody(int statusCode, int contentLength) {
            status = statusCode;
            return body;
        }

        @Override
        public void handleException(IOException e) throws IOException {
            throw e;
        }

        @Override
        public void handleException(RuntimeException e) {
            throw e;
        }

        @Override
        public void close() {}
    }
}
