package advisorylock.alerts;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.harness.Child;
import advisorylock.harness.Exporter;
import advisorylock.harness.Http;
import advisorylock.harness.Programs;
import advisorylock.harness.Prometheus;
import advisorylock.harness.Scratch;
import advisorylock.harness.Unchecked;
import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A real Alertmanager on the example configuration, without its delays, and the webhook that it delivers to. */
final class Alertmanager implements AutoCloseable {
    private final String program = Programs.require("prometheus-alertmanager");
    private final int port = Scratch.freePort();
    private final List<JsonNode> notifications = new CopyOnWriteArrayList<>();
    private final HttpServer webhook =
            Unchecked.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    private final Child child;

    Alertmanager() {
        webhook.createContext("/", exchange -> {
            try (exchange) {
                notifications.add(Http.json(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
                exchange.sendResponseHeaders(200, -1);
            }
        });
        webhook.start();
        String config = Shipped.text(Shipped.ALERTMANAGER_EXAMPLE)
                .replaceAll(
                        "url: http://[^/]+",
                        "url: http://127.0.0.1:" + webhook.getAddress().getPort())
                .replaceAll("(group_wait|group_interval): \\w+", "$1: 1s");
        child = Child.start(
                program,
                "--config.file=" + Scratch.file("alertmanager.yml", config),
                "--storage.path=" + Scratch.directory("alertmanager"),
                "--web.listen-address=" + address(),
                "--cluster.listen-address=");
        child.awaitReady(() -> Http.get(port, "/-/ready").statusCode() == 200);
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    /** Starts a Prometheus on the example configuration, which scrapes and evaluates each second and sends here. */
    Prometheus prometheusFor(Exporter exporter) {
        return new Prometheus(Shipped.text(Shipped.PROMETHEUS_EXAMPLE)
                .replace("15s", "1s")
                .replace(
                        "../" + Shipped.RULES.getFileName(),
                        Shipped.RULES.toAbsolutePath().toString())
                .replace("127.0.0.1:9093", address())
                .replace("127.0.0.1:10187", "127.0.0.1:" + exporter.port()));
    }

    /** The bodies that the webhook has received, oldest first. */
    List<JsonNode> notifications() {
        return List.copyOf(notifications);
    }

    @Override
    public void close() {
        child.close();
        webhook.stop(0);
    }
}
