package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Http;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The chart on a real API server. */
class ChartInstallIT {
    private static final String KINDS = "deployments,configmaps,services,serviceaccounts,poddisruptionbudgets,"
            + "networkpolicies,servicemonitors,prometheusrules";

    private static ApiServer cluster;

    // Not before all, where a missing program would hide the tests rather than count each as skipped.
    @BeforeEach
    void startOnce() {
        if (cluster == null) {
            cluster = new ApiServer();
        }
    }

    @AfterAll
    static void stop() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @ParameterizedTest
    @MethodSource("advisorylock.packaging.Chart#ciFiles")
    void restrictedNamespaceAdmitsItWithoutAWarning(String file) {
        assertThat(gate(Chart.ci(file)).orFail().stdout()).contains("deployment.apps/locks-advisory-lock-exporter");
    }

    @Test
    void gateStopsAPodThatIsNotRestricted() {
        Result result = gate("securityContext: {allowPrivilegeEscalation: true}");

        assertThat(result.exitCode()).isNotZero();
        assertThat(result.stderr()).contains("would violate PodSecurity");
    }

    @Test
    void installsUpgradesAndUninstalls() {
        assertThat(helm("install", "{}")).contains("no database is watched", "no image is published");
        JsonNode pod = get("deployments").get(0).at("/spec/template");
        assertThat(pod.at("/spec/automountServiceAccountToken").asText()).isEqualTo("false");

        helm("upgrade", "config: {clusters: [{name: billing, url: 'postgresql://me@pg-a/postgres'}]}");
        assertThat(get("configmaps").get(0).at("/data/exporter.conf").asText()).contains("billing");
        assertThat(get("deployments").get(0).at("/spec/template"))
                .as("the pod after a change of configuration")
                .isEqualTo(pod);

        helm("upgrade", Chart.ci("shards-values.yaml"));
        assertThat(get("deployments")).hasSize(3);
        assertThat(get("poddisruptionbudgets")).hasSize(3);

        assertThat(helm("upgrade", Chart.ci("full-values.yaml")))
                .contains("billing, shop", "billing-db, billing.client, shop-ca, shop-db");
        assertThat(get("deployments")).hasSize(1);
        assertThat(get(KINDS))
                .extracting(object -> object.get("kind").asText())
                .contains("NetworkPolicy", "ServiceMonitor", "PrometheusRule");

        cluster.run("helm", "uninstall", Chart.RELEASE).orFail();
        assertThat(get(KINDS)).isEmpty();
    }

    /** Helm itself only warns of a violation, and its dry run overlooks unknown fields. */
    private static Result gate(String values) {
        String file = "--filename="
                + Scratch.file("manifests.yaml", Chart.render(values).yaml());
        return cluster.run("kubectl", "apply", "--dry-run=server", "--warnings-as-errors", file);
    }

    private static String helm(String command, String values) {
        return cluster.run("helm", command, Chart.RELEASE, Chart.DIRECTORY, Chart.valuesFlag(values))
                .orFail()
                .stdout();
    }

    private static List<JsonNode> get(String kinds) {
        Result result = cluster.run(
                "kubectl", "get", kinds, "--output=json", "--selector=app.kubernetes.io/instance=" + Chart.RELEASE);
        return Http.json(result.orFail().stdout()).get("items").valueStream().toList();
    }
}
