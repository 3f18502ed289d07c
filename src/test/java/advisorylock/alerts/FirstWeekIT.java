package advisorylock.alerts;

import static advisorylock.alerts.HealthyWorkloads.LEADER_WITH_CANDIDATES;
import static advisorylock.alerts.HealthyWorkloads.LEADER_WITH_STANDBY;
import static advisorylock.harness.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launchers;
import advisorylock.harness.Prometheus;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The steps of docs/first-week.md, with the hour and the five minutes of {@code unnamed} cut to seconds. */
class FirstWeekIT {
    private static final String LIMITS = "unnamed { max-hold = 12s, max-wait = 8s }\n";
    private static final String LEAK = "4242424242";

    @Test
    void healthyLocksNeverPageAndTheSuggestedRulesSilenceThemButNotALeak() {
        HealthyWorkloads.requireLibraries();
        try (Alertmanager alertmanager = new Alertmanager();
                Server server = Launchers.first(POSTGRESQL).start();
                HealthyWorkloads workloads = new HealthyWorkloads(server);
                Exporter exporter = Exporter.start(configuration(server));
                Prometheus prometheus = alertmanager.prometheusFor(exporter)) {
            // Without rules, each leader is a warning of its own, and nothing else fires.
            Wait.patiently()
                    .failFast(() -> assertThat(workloads.crashes()).isEmpty())
                    .untilAsserted(() -> {
                        assertThat(firing(alertmanager, "AdvisoryLockBlocking"))
                                .extracting(notification ->
                                        notification.at("/groupLabels/key").asText())
                                .containsExactlyInAnyOrder(LEADER_WITH_STANDBY, LEADER_WITH_CANDIDATES);
                        assertThat(suggest(exporter)).contains("\"tenants\"", "\"7,*\"");
                        assertThat(prometheus.query("max_over_time(advisory_lock_holders{lock='flyway'}[1h]) > 0"))
                                .hasSize(1);
                        assertThat(prometheus.query("advisory_lock_pollers{lock='unnamed'} == 10"))
                                .hasSize(1);
                    });
            assertThat(firing(alertmanager, "AdvisoryLockBlocking")).allSatisfy(notification -> {
                assertThat(notification.get("receiver").asText()).isEqualTo("chat");
                assertThat(description(notification)).contains("docs/first-week.md");
            });
            assertThat(alertsSince(prometheus, Instant.now().minusSeconds(3600)))
                    .allSatisfy(alert -> {
                        assertThat(alert.label("severity")).isEqualTo("warning");
                        assertThat(alert.label("key")).isIn(LEADER_WITH_STANDBY, LEADER_WITH_CANDIDATES);
                    });

            // With the suggestions pasted in, nothing fires.
            String rules = exporter.command()
                    .run("suggest", "--url=http://127.0.0.1:" + exporter.port())
                    .orFail()
                    .stdout();
            assertThat(Shipped.find("key = \"(.*?)\".*kind = leader", rules))
                    .as(rules)
                    .containsExactlyInAnyOrder(LEADER_WITH_STANDBY, LEADER_WITH_CANDIDATES);
            assertThat(rules).containsPattern("\"555000111\".*scope = transaction");
            exporter.writeConfig(configuration(server) + rules);
            Wait.patiently()
                    .untilAsserted(() -> assertThat(prometheus.query("ALERTS")).isEmpty());
            Instant quietSince = Instant.now();

            // A leak still notifies, once, and names its own key.
            server.session("invoicer").lock(LEAK).keepBusy();
            Wait.patiently()
                    .until(() -> !prometheus
                            .query("count_over_time(ALERTS{key='%s', alertstate='firing'}[1h]) > 5".formatted(LEAK))
                            .isEmpty());
            Wait.patiently()
                    .untilAsserted(() -> assertThat(firing(alertmanager, "AdvisoryLockForgotten"))
                            .filteredOn(notification ->
                                    notification.at("/groupLabels/key").asText().equals(LEAK))
                            .singleElement()
                            .satisfies(notification -> assertThat(description(notification))
                                    .contains("Key \"" + LEAK + "\"")
                                    .doesNotContain(LEADER_WITH_STANDBY, LEADER_WITH_CANDIDATES)));
            assertThat(alertsSince(prometheus, quietSince))
                    .extracting(alert -> alert.label("alertname") + " " + alert.label("key"))
                    .containsExactly("AdvisoryLockForgotten " + LEAK);
            assertThat(workloads.crashes()).isEmpty();
        }
    }

    private static String configuration(Server server) {
        return Configs.fast(server.cluster("billing")) + LIMITS;
    }

    private static String suggest(Exporter exporter) {
        return exporter.get("/api/v1/suggest").body();
    }

    private static List<JsonNode> firing(Alertmanager alertmanager, String alert) {
        return alertmanager.notifications().stream()
                .filter(notification -> notification.get("status").asText().equals("firing")
                        && notification.at("/groupLabels/alertname").asText().equals(alert))
                .toList();
    }

    private static String description(JsonNode notification) {
        return notification.at("/alerts/0/annotations/description").asText();
    }

    private static List<Series> alertsSince(Prometheus prometheus, Instant moment) {
        return prometheus.query("last_over_time(ALERTS{alertstate='firing'}[%ds])"
                .formatted(Duration.between(moment, Instant.now()).toSeconds() - 1));
    }
}
