package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Http;
import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** The rules and dashboards that the chart hands to Prometheus and Grafana. */
class ChartMonitoringIT {
    private static final Path RULES = Path.of("alerts/advisory-lock-exporter.rules.yml");

    @Test
    void packagedChartCarriesTheRulesAndDashboardsUnchanged() throws Exception {
        Path directory = Scratch.directory("chart");
        Programs.run("helm", "package", Chart.DIRECTORY, "--version=1.0.0", "--destination=" + directory)
                .orFail();
        String chart = directory + "/advisory-lock-exporter-1.0.0.tgz";

        Manifests manifests =
                new Manifests(Chart.template(chart, "{prometheusRule: {enabled: true}, dashboards: {enabled: true}}")
                        .orFail()
                        .stdout());

        JsonNode rendered = manifests.one("PrometheusRule").get("spec");
        // Jackson would not follow the anchors in the file.
        JsonNode shipped = Manifests.YAML.valueToTree(new Yaml().load(Files.readString(RULES)));
        assertThat(rendered).isEqualTo(shipped);
        assertThat(promtool(rendered)).contains("SUCCESS");
        for (String name : List.of("fleet", "cluster")) {
            JsonNode configMap = manifests.named("ConfigMap", "locks-advisory-lock-exporter-dashboard-" + name);
            String dashboard = configMap
                    .at("/data/advisory-lock-exporter-" + name + ".json")
                    .asText();
            assertThat(configMap.at("/metadata/labels/grafana_dashboard").textValue())
                    .isEqualTo("1");
            assertThat(Http.json(dashboard))
                    .isEqualTo(Http.json(Files.readString(Path.of("dashboards", name + ".json"))));
        }
    }

    @Test
    void alertsCanBeDisabledLabelledAndLinked() {
        JsonNode spec =
                Chart.render(Chart.ci("full-values.yaml")).one("PrometheusRule").get("spec");

        assertThat(promtool(spec)).contains("SUCCESS");
        assertThat(spec.findValuesAsText("alert"))
                .contains("AdvisoryLockForgotten", "AdvisoryLockDuplicated")
                .doesNotContain("AdvisoryLockTableFilling");
        assertThat(spec.toString())
                .contains("https://git.example.com/advisory-lock-exporter/blob/main/docs/first-week.md");
        assertThat(spec.findParents("alert")).allSatisfy(rule -> {
            assertThat(rule.at("/labels/team").asText()).isEqualTo("{{ or $labels.team \"storage\" }}");
            assertThat(rule.at("/annotations/description").asText()).doesNotContain(" docs/");
            assertThat(rule.at("/annotations/runbook_url").asText())
                    .startsWith("https://git.example.com/advisory-lock-exporter/blob/main/docs/runbook.md#");
        });
    }

    @Test
    void serviceMonitorSelectsThePodsOfEveryShard() {
        Manifests manifests = Chart.render(Chart.ci("shards-values.yaml"), "serviceMonitor: {enabled: true}");
        JsonNode monitor = manifests.one("ServiceMonitor").get("spec");
        JsonNode service = manifests.named("Service", "locks-advisory-lock-exporter");

        assertThat(service.at("/metadata/labels").properties())
                .containsAll(monitor.at("/selector/matchLabels").properties());
        assertThat(service.at("/spec/ports/0/name")).isEqualTo(monitor.at("/endpoints/0/port"));
        assertThat(manifests.all("Service"))
                .as("the Services whose pods are scraped")
                .filteredOn(each -> each.at("/spec/ports/0/name").equals(monitor.at("/endpoints/0/port")))
                .hasSize(1);
        assertThat(manifests.all("Deployment")).hasSize(3).allSatisfy(deployment -> {
            JsonNode pod = deployment.at("/spec/template");
            assertThat(pod.at("/metadata/labels").properties())
                    .containsAll(service.at("/spec/selector").properties());
            assertThat(pod.at("/spec/containers/0/ports/0/name")).isEqualTo(service.at("/spec/ports/0/targetPort"));
        });
    }

    private static String promtool(JsonNode rules) {
        String file = Scratch.file("rules.json", rules.toString()).toString();
        return Programs.run("promtool", "check", "rules", "--lint-fatal", file)
                .orFail()
                .output();
    }
}
