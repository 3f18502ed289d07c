package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Http;
import advisorylock.harness.Launchers;
import advisorylock.harness.Programs;
import advisorylock.harness.Prometheus;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The real daemon, with the arguments and files that the chart gives its pod. */
class ChartPodIT {
    @Test
    void runningPodFollowsItsSecretAndItsConfigMap() {
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared()) {
            String values = """
                    config:
                      sampling: {interval: 500ms, timeout: 10s}
                      clusters: [{name: billing, url: "%s", user: %s, password-file: /secrets/db/password}]
                    """.formatted(server.url(), Account.MONITOR.user());
            Map<String, String> rotated = Map.of("password", Account.MONITOR.password());
            Manifests installed = Chart.render(values);
            Pod pod = new Pod(installed, installed.one("Deployment"), name -> Map.of());
            server.session("billing").lock("1234567890123456789");

            try (Exporter exporter = pod.command().start()) {
                exporter.await(scrape -> assertThat(scrape.problems()).containsExactly("auth"));

                pod.sync(installed, name -> Map.of("password", "expired"));
                assertThat(exporter.afterSamples(1).problems()).containsExactly("auth");

                pod.sync(installed, name -> rotated);
                exporter.await(scrape ->
                        assertThat(scrape.value("holders", "lock", "unnamed")).isOne());

                Manifests upgraded =
                        Chart.render(values, "config: {locks: [{name: usage, key: '1234567890123456789'}]}");
                assertThat(upgraded.one("Deployment")).isEqualTo(installed.one("Deployment"));
                pod.sync(upgraded, name -> rotated);
                exporter.await(scrape ->
                        assertThat(scrape.value("holders", "lock", "usage")).isOne());
            }
        }
    }

    @Test
    void newPodTakesOverTheAgesAndAnswersTheCommandsBehindTlsAndTheToken() {
        Map<String, String> secret = new HashMap<>(Pod.certificateSecret(new CertificateAuthority(), "locks.example"));
        secret.putAll(Map.of("token", "scrape-token", "password", Account.MONITOR.password()));
        int port = Scratch.freePort();
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared()) {
            Manifests manifests = Chart.render(
                    Chart.ci("web-tls-values.yaml"), """
                    config:
                      web: {listen-address: ":%d"}
                      sampling: {interval: 250ms, timeout: 10s}
                      unnamed: {max-hold: 1s}
                      clusters: [{name: billing, url: "%s", user: %s, password-file: /secrets/db/password}]
                    """.formatted(port, server.url(), Account.MONITOR.user()));
            ExporterCommand oldPod = new Pod(manifests, manifests.one("Deployment"), name -> secret).command();
            ExporterCommand newPod = new Pod(manifests, manifests.one("Deployment"), name -> secret).command();
            Session busy = server.session("invoicer").lock("42").keepBusy();

            try (Exporter old = oldPod.startOn(port)) {
                double ageBefore = Wait.patiently().until(() -> ageOfFirstHold(oldPod), age -> age > 3);
                assertThat(oldPod.run("suggest").orFail().stdout()).contains("\"42\"");
                Instant replaced = Instant.now();
                try (Exporter successor = newPod.start()) {
                    String url = "--url=https://127.0.0.1:" + successor.port();
                    double ageAfter = Wait.patiently().until(() -> ageOfFirstHold(newPod, url), age -> age >= 0);
                    double successorsLife =
                            Duration.between(replaced, Instant.now()).toMillis() / 1000.0;
                    assertThat(ageAfter).as(successor.log()).isGreaterThan(Math.max(ageBefore, successorsLife));
                }
                busy.terminate();
                Wait.patiently()
                        .untilAsserted(
                                () -> assertThat(oldPod.run("history").orFail().stdout())
                                        .as(old.log())
                                        .contains("invoicer"));
            }
        }
    }

    /** As {@code kubectl exec} runs the command. Gives -1 while no hold is listed. */
    private static double ageOfFirstHold(ExporterCommand pod, String... flags) {
        String[] arguments =
                Stream.concat(Stream.of("locks", "--json"), Stream.of(flags)).toArray(String[]::new);
        return Http.json(pod.run(arguments).stdout())
                .at("/locks/0/held_age_seconds")
                .asDouble(-1);
    }

    @Test
    void serviceMonitorAndProbesGetPastTlsAndTheToken() {
        CertificateAuthority ca = new CertificateAuthority();
        Map<String, Map<String, String>> secrets = Map.of(
                "exporter-tls", Pod.certificateSecret(ca, "locks-advisory-lock-exporter.monitoring.svc"),
                "prometheus-client", Pod.certificateSecret(ca, "prometheus"),
                "exporter-token", Map.of("token", "scrape-token"));
        Manifests manifests = Chart.render(Chart.ci("web-tls-values.yaml"));
        Pod pod = new Pod(manifests, manifests.one("Deployment"), secrets::get);
        assertThat(pod.container().at("/ports/0/containerPort").asInt()).isEqualTo(8443);

        try (Exporter exporter = pod.command().start();
                Prometheus prometheus = new Prometheus(scrapeConfig(manifests, secrets, exporter.port()))) {
            Wait.patiently()
                    .untilAsserted(() -> assertThat(prometheus.query("advisory_lock_exporter_build_info"))
                            .hasSize(1));

            assertThat(pod.container().findValues("httpGet")).hasSize(3).allSatisfy(probe -> probe(probe, exporter));
        }
    }

    /** As a kubelet probes: with no token and no certificate, trusting any server. */
    private static void probe(JsonNode probe, Exporter exporter) {
        String url = "%s://127.0.0.1:%d%s"
                .formatted(
                        probe.get("scheme").asText(),
                        exporter.port(),
                        probe.get("path").asText());
        Programs.run("curl", "--silent", "--show-error", "--fail", "--insecure", "--noproxy", "*", url)
                .orFail();
    }

    /** What the Prometheus Operator makes of the ServiceMonitor. */
    private static String scrapeConfig(Manifests manifests, Map<String, Map<String, String>> secrets, int port) {
        JsonNode endpoint = manifests.one("ServiceMonitor").at("/spec/endpoints/0");
        return """
                scrape_configs:
                  - job_name: locks
                    scrape_interval: 2s
                    static_configs: [{targets: ["127.0.0.1:%d"]}]
                    scheme: %s
                    metrics_path: %s
                    authorization: {type: %s, credentials_file: "%s"}
                    tls_config: {server_name: %s, ca_file: "%s", cert_file: "%s", key_file: "%s"}
                """.formatted(
                        port,
                        endpoint.get("scheme"),
                        endpoint.get("path"),
                        endpoint.at("/authorization/type"),
                        file(secrets, endpoint.at("/authorization/credentials")),
                        endpoint.at("/tlsConfig/serverName"),
                        file(secrets, endpoint.at("/tlsConfig/ca/secret")),
                        file(secrets, endpoint.at("/tlsConfig/cert/secret")),
                        file(secrets, endpoint.at("/tlsConfig/keySecret")));
    }

    private static Path file(Map<String, Map<String, String>> secrets, JsonNode selector) {
        String key = selector.get("key").asText();
        return Scratch.file(key, secrets.get(selector.get("name").asText()).get(key));
    }
}
