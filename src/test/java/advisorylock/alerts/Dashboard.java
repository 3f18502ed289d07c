package advisorylock.alerts;

import advisorylock.harness.Http;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;

/** A shipped dashboard. */
enum Dashboard {
    FLEET("fleet.json"),
    CLUSTER("cluster.json");

    private final Path file;

    Dashboard(String name) {
        file = Path.of("dashboards", name);
    }

    JsonNode json() {
        return Http.json(Shipped.text(file));
    }

    List<JsonNode> panels() {
        return json().get("panels").valueStream().toList();
    }

    JsonNode panel(String title) {
        return panels().stream()
                .filter(panel -> panel.get("title").asText().equals(title))
                .findFirst()
                .orElseThrow();
    }

    /** A query as Grafana would send it, with this cluster and every member and lock selected. */
    static String interpolate(String query, String cluster) {
        return query.replace("$db_cluster", cluster)
                .replaceAll("\\$(member|lock)\\b", ".*")
                .replace("$__range", "1h")
                .replace("$__rate_interval", "5m");
    }
}
