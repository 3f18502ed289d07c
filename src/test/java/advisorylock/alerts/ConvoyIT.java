package advisorylock.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Prometheus;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;

/** Waiters that are all within their limits, but take the server's connections. */
class ConvoyIT {
    @OnServers
    void waitersOnHalfOfTheConnectionsRaiseTheAlert(Launcher launcher) {
        try (Server server = launcher.start("max_connections=24");
                Exporter exporter = Exporter.start(Configs.fast(server.cluster("billing", "team = payments")));
                Prometheus prometheus = Prometheus.scraping(exporter, Shipped.RULES)) {
            server.session("invoicer").lock("42");
            for (int i = 0; i < 12; i++) {
                server.session("web").waitFor("42");
            }

            // It is pending for a minute, which the promtool cases cover.
            Wait.patiently()
                    .untilAsserted(() -> assertThat(
                                    prometheus.api("/api/v1/alerts").get("alerts"))
                            .singleElement()
                            .satisfies(alert -> {
                                assertThat(alert.get("labels").toString())
                                        .contains("AdvisoryLockConvoy", "critical", "payments", server.member());
                                assertThat(alert.at("/annotations/description").asText())
                                        .contains("50% of max_connections", "12 wait for lock unnamed");
                            }));
        }
    }
}
