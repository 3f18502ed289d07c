package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChartShardsIT {
    private static final String FIRST = "locks-advisory-lock-exporter";
    private static final String TWELVE = Chart.ci("shards-values.yaml");

    /** Pinned, because a new hash would move clusters in an upgrade, and a cluster that moves may lose its ages. */
    @Test
    void eachOfTwelveClustersIsInExactlyOneOfThreeShards() {
        Manifests manifests = Chart.render(TWELVE);

        assertThat(manifests.all("Deployment"))
                .map(deployment -> String.join(" ", clustersOf(manifests, deployment)))
                .containsExactly(
                        "catalog delivery events ledger payments reports shop",
                        "accounts billing orders search",
                        "invoices");
    }

    @Test
    void shardHasAllRulesButOnlyItsOwnSecretsBudgetAndSpread() {
        Manifests manifests = Chart.render(TWELVE);

        assertThat(manifests.all("Deployment"))
                .allSatisfy(deployment -> {
                    JsonNode selector = deployment.at("/spec/selector");
                    JsonNode budget = manifests.named("PodDisruptionBudget", Manifests.nameOf(deployment));
                    assertThat(budget.at("/spec/selector")).isEqualTo(selector);
                    assertThat(deployment.findValues("labelSelector")).containsOnly(selector);
                    assertThat(manifests.configOf(deployment).get("locks")).hasSize(1);
                })
                .map(deployment -> deployment.at("/spec/selector"))
                .doesNotHaveDuplicates();
        assertThat(manifests.named("Deployment", FIRST + "-shard-2").findValuesAsText("secretName"))
                .containsExactly("invoices-db");
    }

    @Test
    void everyShardsPodsArePeersThatTheNetworkPolicyLetsThrough() {
        Manifests manifests = Chart.render(
                TWELVE,
                "networkPolicy: {enabled: true, from: [{namespaceSelector: {}}], egress: [{ports: [{port: 5432}]}]}");
        JsonNode service = manifests.named("Service", FIRST + "-peers").get("spec");
        JsonNode policy = manifests.one("NetworkPolicy").get("spec");

        assertThat(service.get("clusterIP").asText()).isEqualTo("None");
        assertThat(policy.at("/ingress/0/from/1/podSelector/matchLabels")).isEqualTo(service.get("selector"));
        assertThat(policy.at("/egress/1/to/0/podSelector/matchLabels")).isEqualTo(service.get("selector"));
        assertThat(policy.at("/egress/1/ports/0/port").asInt()).isEqualTo(10187);
        assertThat(manifests.all("Deployment")).hasSize(3).allSatisfy(deployment -> {
            assertThat(deployment.at("/spec/template/metadata/labels").properties())
                    .containsAll(service.get("selector").properties());
            assertThat(manifests.configOf(deployment).at("/storage/peers/0").asText())
                    .isEqualTo("http://" + FIRST + "-peers.monitoring.svc:10187");
        });
    }

    @Test
    void clusterStaysPutWhenOthersAreAddedAndMovesOnlyToANewShard() {
        Map<String, String> three = placement(Chart.render("shards: 3", clusters(300)));
        Map<String, String> four = placement(Chart.render("shards: 4", clusters(300)));

        assertThat(three).containsAllEntriesOf(placement(Chart.render("shards: 3", clusters(100))));
        assertThat(four.entrySet().stream().filter(place -> !three.entrySet().contains(place)))
                .allMatch(place -> place.getValue().equals(FIRST + "-shard-3"))
                .hasSizeBetween(50, 100);
    }

    @Test
    void shardWithoutAClusterStillStarts() {
        Manifests manifests = Chart.render("shards: 2", clusters(1));
        List<JsonNode> empty = manifests.all("Deployment").stream()
                .filter(deployment -> clustersOf(manifests, deployment).isEmpty())
                .toList();

        assertThat(empty).hasSize(1);
        new Pod(manifests, empty.get(0), name -> Map.of())
                .command()
                .run("check", "--offline")
                .orFail();
    }

    @Test
    void longestNameStillTellsShardsApart() {
        assertThat(Chart.render("{shards: 12, fullnameOverride: " + "x".repeat(70) + "}")
                        .all("Deployment"))
                .map(Manifests::nameOf)
                .hasSize(12)
                .doesNotHaveDuplicates()
                .allMatch(name -> name.length() <= 63);
    }

    private static String clusters(int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> "{name: db" + number + ", url: 'mysql://me@db" + number + "'}")
                .collect(Collectors.joining(", ", "config: {clusters: [", "]}"));
    }

    private static List<String> clustersOf(Manifests manifests, JsonNode deployment) {
        return manifests.configOf(deployment).get("clusters").findValuesAsText("name");
    }

    private static Map<String, String> placement(Manifests manifests) {
        Map<String, String> shardByCluster = new HashMap<>();
        for (JsonNode deployment : manifests.all("Deployment")) {
            for (String cluster : clustersOf(manifests, deployment)) {
                assertThat(shardByCluster.put(cluster, Manifests.nameOf(deployment)))
                        .as("the other shard of " + cluster)
                        .isNull();
            }
        }
        return shardByCluster;
    }
}
