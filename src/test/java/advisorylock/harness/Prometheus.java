package advisorylock.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A real Prometheus. */
public final class Prometheus implements AutoCloseable {
    private final int port = Scratch.freePort();
    private final Child child;

    /** Starts it with this {@code prometheus.yml}, in which paths must be absolute. */
    public Prometheus(String config) {
        child = Child.start(Programs.command(
                "prometheus",
                "--config.file=" + Scratch.file("prometheus.yml", config),
                "--storage.tsdb.path=" + Scratch.directory("tsdb"),
                "--web.listen-address=127.0.0.1:" + port));
        child.awaitReady(() -> Http.get(port, "/-/ready").statusCode() == 200);
    }

    /** Scrapes the exporter, as the job {@code locks}, and evaluates the rules, each second. */
    public static Prometheus scraping(Exporter exporter, Path... ruleFiles) {
        String rules = Arrays.stream(ruleFiles)
                .map(file -> "'" + file.toAbsolutePath() + "'")
                .collect(Collectors.joining(", "));
        return new Prometheus("""
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: [%s]
                scrape_configs:
                  - job_name: locks
                    static_configs:
                      - targets: ['127.0.0.1:%d']
                """.formatted(rules, exporter.port()));
    }

    public int port() {
        return port;
    }

    /** The {@code data} of an API call such as {@code /api/v1/rules}. An error fails the test. */
    public JsonNode api(String path) {
        return Http.json(Http.body(port, path)).get("data");
    }

    /** An instant query whose result is a vector. */
    public List<Series> query(String promql) {
        return api("/api/v1/query?query=" + Http.encode(promql))
                .get("result")
                .valueStream()
                .map(Prometheus::series)
                .toList();
    }

    public String log() {
        return child.log();
    }

    @Override
    public void close() {
        child.close();
    }

    private static Series series(JsonNode result) {
        Map<String, String> labels = new TreeMap<>();
        result.get("metric").forEachEntry((label, value) -> labels.put(label, value.asText()));
        String name = labels.remove("__name__");
        return new Series(
                name == null ? "" : name,
                labels,
                Scrape.parseValue(result.at("/value/1").asText()));
    }
}
