package advisorylock.alerts;

import static advisorylock.harness.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launchers;
import advisorylock.harness.Prometheus;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** From a real lock to a real notification, with the rules as shipped. */
class NotificationIT {
    private static final String LOCKS = """
            locks = [
              { name = nightly, key = "42", max-hold = 8s }
              { name = scheduler, key = "666,999", kind = leader, min-holders = 1 }
            ]""";
    private static final String FIRING = "ALERTS{alertname='AdvisoryLockForgotten', alertstate='firing'}";

    @Test
    void leakNotifiesOnceOutlastsAnExporterRestartAndResolvesOnRelease() {
        try (Alertmanager alertmanager = new Alertmanager();
                Server server = Launchers.first(POSTGRESQL).shared();
                Exporter exporter = Exporter.start(
                        Configs.fast(server.cluster("billing", LOCKS)) + "unnamed { max-hold = 1s, max-wait = 1s }");
                Prometheus prometheus = alertmanager.prometheusFor(exporter)) {
            server.session("leader").lock("666,999");
            server.session("standby").waitFor("666,999");
            Session leaker = server.session("invoicer").lock("42").keepBusy();

            Wait.patiently().until(() -> !alertmanager.notifications().isEmpty());
            assertThat(alertmanager.notifications().get(0).get("alerts"))
                    .singleElement()
                    .satisfies(alert -> {
                        assertThat(alert.get("labels").toString()).isEqualTo("""
                        {"alertname":"AdvisoryLockForgotten","db_cluster":"billing","lock":"nightly","severity":"warning"}""");
                        assertThat(alert.at("/annotations/description").asText())
                                .contains("The hold limit is 8s.")
                                .contains("Key \"42\" in \"app\" on %s: session %d, user \"app\", a shared connection"
                                        .formatted(server.member(), leaker.id()));
                    });

            exporter.stop();
            awaitEvaluationDuring(prometheus, "up == 0");
            exporter.start();
            awaitEvaluationDuring(prometheus, "advisory_lock_member_up == 1");
            assertThat(alertmanager.notifications()).hasSize(1);

            assertThat(leaker.unlock("42")).isTrue();
            Wait.patiently()
                    .untilAsserted(() -> assertThat(alertmanager.notifications())
                            .extracting(NotificationIT::subject)
                            .containsExactly("firing nightly", "resolved nightly"));
            assertThat(prometheus.query("advisory_lock_waiters{lock='scheduler'} == 1"))
                    .hasSize(1);
            assertThat(prometheus.query("ALERTS{lock='scheduler'}")).isEmpty();
        }
    }

    /** Waits until the rules have been evaluated while the condition held, and have left the alert firing. */
    private static void awaitEvaluationDuring(Prometheus prometheus, String condition) {
        Wait.patiently().until(() -> !prometheus.query(condition).isEmpty());
        String stillFiring = "timestamp(%s) > %d and on () %s"
                .formatted(FIRING, Instant.now().getEpochSecond() + 2, condition);
        Wait.patiently().until(() -> !prometheus.query(stillFiring).isEmpty());
    }

    private static String subject(JsonNode notification) {
        return notification.get("status").asText() + " "
                + notification.at("/commonLabels/lock").asText();
    }
}
