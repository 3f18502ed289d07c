package advisorylock.alerts;

import static advisorylock.alerts.Dashboard.CLUSTER;
import static advisorylock.alerts.Dashboard.FLEET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import advisorylock.harness.Http;
import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import advisorylock.harness.Series;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every query of the dashboards and the rules, on a real Prometheus that the daemon feeds. */
class QueriesIT {
    private static final TroubledFleet TROUBLE = new TroubledFleet();
    private static final double UNKNOWN = -1;

    @BeforeAll
    static void stage() {
        TROUBLE.stage();
    }

    @AfterAll
    static void close() {
        TROUBLE.close();
    }

    @ParameterizedTest
    @EnumSource
    void everyPanelIsFilledAndGetsTheLabelsThatItShows(Dashboard dashboard) {
        assertThat(dashboard.panels()).allSatisfy(panel -> {
            Set<String> fields = new HashSet<>();
            for (JsonNode target : panel.get("targets")) {
                JsonNode result = run(target);
                assertThat(result).as(target.toString()).isNotEmpty();
                result.forEach(series -> series.get("metric").fieldNames().forEachRemaining(fields::add));
                fields.add("Value #" + target.get("refId").asText());
            }
            assertThat(fields).containsAll(Shipped.find("\\{\\{(\\w+)}}", panel.toString()));
            panel.findValues("renameByName")
                    .forEach(columns -> assertThat(fields).containsAll(columns::fieldNames));
        });
        assertThat(dashboard.json().at("/annotations/list"))
                .allSatisfy(annotation -> assertThat(run(annotation)).isNotEmpty());
    }

    @ParameterizedTest
    @EnumSource
    void everyVariableOffersValues(Dashboard dashboard) {
        assertThat(Shipped.find("label_values\\((.*?)\\)\"", dashboard.json().toString()))
                .hasSize(3)
                .allSatisfy(arguments -> {
                    int comma = arguments.lastIndexOf(", ");
                    assertThat(query(arguments.substring(0, comma).translateEscapes(), "billing"))
                            .isNotEmpty()
                            .allSatisfy(
                                    series -> assertThat(series.labels()).containsKey(arguments.substring(comma + 2)));
                });
    }

    @ParameterizedTest
    @EnumSource
    void dashboardsNameOnlyMetricsAndLabelsThatExist(Dashboard dashboard) {
        dashboard.json().findValuesAsText("expr").forEach(QueriesIT::assertNamesExist);
    }

    @Test
    void rulesNameOnlyMetricsAndLabelsThatExist() {
        assertNamesExist(Shipped.text(Shipped.RULES));
    }

    @Test
    void twoReplicasAreNotCountedTwice() {
        assertThat(Stream.of(
                        "Unseen members",
                        "Cluster problems",
                        "Overdue waiters",
                        "Overdue holds",
                        "Duplicated keys",
                        "Missing holders",
                        "Interrupted holds"))
                .extracting(title -> stat(FLEET, title, ".*"))
                .containsExactly(2.0, 1.0, 2.0, 1.0, 1.0, 1.0, 1.0);
        assertThat(stat(CLUSTER, "Holds", "billing")).isEqualTo(3);
        assertThat(column(CLUSTER, "Holders, worst first", 3, "billing"))
                .extracting(row -> row.label("key"), row -> row.label("application"), Series::value)
                .containsExactlyInAnyOrder(
                        tuple("42", "invoicer", 2.0), tuple("43", "exporter", 0.0), tuple("43", "exporter", 0.0));
    }

    @Test
    void tablesGiveEachRowItsWorstState() {
        assertThat(states(FLEET, "Locks, worst first", ".*"))
                .containsExactlyInAnyOrder(
                        "billing/nightly: Blocking",
                        "billing/export: Duplicated",
                        "billing/scheduler: Holder missing",
                        "billing/reindex: Interrupted",
                        "billing/: Member unseen",
                        "legacy/: Member unseen",
                        "reports/: No primary",
                        "shop/unnamed: Held");
        assertThat(states(CLUSTER, "Holders, worst first", "billing"))
                .containsExactlyInAnyOrder(
                        "/nightly: Blocking", "/export: Duplicated", "/export: Duplicated", "/: Unseen");
    }

    @ParameterizedTest
    @EnumSource
    void memberWithTwoProblemsIsOneRow(Dashboard dashboard) {
        // The reasons come in the order in which Prometheus stored their series, and promtool stores them in any.
        String problems = "label_replace("
                + dashboard.panel("Members, worst first").at("/targets/5/expr").asText()
                + ", 'reason', 'privilege, truncated', 'reason', 'truncated, privilege')";
        String test = """
                tests:
                  - interval: 1m
                    input_series:
                      - {series: 'advisory_lock_member_problem{instance="1",db_cluster="c",member="a",reason="privilege"}', values: 1}
                      - {series: 'advisory_lock_member_problem{instance="1",db_cluster="c",member="a",reason="truncated"}', values: 1}
                      - {series: 'advisory_lock_member_problem{instance="2",db_cluster="c",member="a",reason="privilege"}', values: 1}
                      - {series: 'advisory_lock_member_problem{instance="1",db_cluster="c",member="b",reason="tls"}', values: 1}
                      - {series: 'advisory_lock_member_problem{instance="2",db_cluster="c",member="b",reason="tls"}', values: 1}
                    promql_expr_test:
                      - expr: %s
                        exp_samples:
                          - {labels: '{db_cluster="c",member="a",reason="privilege, truncated"}', value: 1}
                          - {labels: '{db_cluster="c",member="b",reason="tls"}', value: 1}
                """.formatted(new TextNode(Dashboard.interpolate(problems, "c")));

        assertThat(Programs.run(
                                "promtool",
                                "test",
                                "rules",
                                Scratch.file("test.yml", test).toString())
                        .orFail()
                        .output())
                .contains("SUCCESS");
    }

    @Test
    void onlyTheForgottenLockIsDrawnAboveItsLimit() {
        assertThat(column(CLUSTER, "Age against limit", 0, "billing"))
                .filteredOn(line -> line.value() > 1)
                .extracting(line -> line.label("lock"))
                .containsExactly("nightly");
    }

    @Test
    void blindDoesNotLookLikeNoLocks() {
        assertThat(stat(CLUSTER, "Overdue holds", "shop")).isZero();
        assertThat(stat(CLUSTER, "Overdue holds", "legacy")).isEqualTo(UNKNOWN);
        assertThat(stat(CLUSTER, "Overdue holds", "reports")).isEqualTo(UNKNOWN);
        assertThat(stat(FLEET, "Overdue holds", "shop|legacy")).isEqualTo(UNKNOWN);
        assertThat(states(CLUSTER, "Holders, worst first", "legacy")).containsExactly("/: Unseen");
        assertThat(column(CLUSTER, "Age against limit", 0, "legacy")).isEmpty();
    }

    @Test
    void twoReplicasRaiseEachAlertOnceAndItNamesTheHolder() {
        Wait.patiently()
                .untilAsserted(() -> assertThat(
                                TROUBLE.prometheus.api("/api/v1/alerts").get("alerts"))
                        .extracting(alert ->
                                alert.at("/annotations/summary").asText().replaceAll("127.0.0.1:\\d+", "HOST"))
                        .containsExactlyInAnyOrder(
                                "Lock nightly on billing is held past its limit",
                                "Sessions are stuck behind lock nightly on billing",
                                "The primary of reports is not watched",
                                "Lock export on billing is held on two servers at once",
                                "Lock scheduler on billing has too few holders",
                                "Lock reindex on billing was lost in a restart or failover",
                                "Locks on HOST in billing cannot be seen",
                                "Locks on HOST in legacy cannot be seen"));
        Wait.patiently()
                .untilAsserted(() -> assertThat(String.join(
                                "\n", TROUBLE.prometheus.api("/api/v1/alerts").findValuesAsText("description")))
                        .contains("session " + TROUBLE.forgetful.id() + ", user \"app\", application \"invoicer\"")
                        .containsOnlyOnce("application \"deploy\"")
                        .contains("2 waiting", "application \"reindexer\"", "Problem: connect.")
                        .doesNotContain("error expanding"));
    }

    /** Each metric exists, and each label that the text groups, joins or selects by is on one of its metrics. */
    private static void assertNamesExist(String promql) {
        Set<String> labels = new HashSet<>(Set.of("__name__"));
        // These are made by label_join.
        labels.addAll(Shipped.find("\\), \"(\\w+)\", \"", promql));
        for (String metric : Shipped.find("\\b(advisory_lock_\\w*[a-z]\\b|advisory_lock_[^',]+(?='))", promql)) {
            List<Series> all = TROUBLE.prometheus.query("{__name__=~'" + metric + "'}");
            assertThat(all).as(metric).isNotEmpty();
            all.forEach(series -> labels.addAll(series.labels().keySet()));
        }
        String lists = String.join(",", Shipped.find("\\b(?:by|without|on|ignoring|group_left) \\(([^)]*)\\)", promql));
        assertThat(labels)
                .containsAll(Shipped.find("(\\w+)", lists))
                .containsAll(Shipped.find("(\\w+)(?:=~?|!=|!~)[\"'%]", promql))
                .containsAll(Shipped.find("\\.Labels\\.(\\w+)", promql));
    }

    private static Stream<String> states(Dashboard dashboard, String title, String cluster) {
        JsonNode names = dashboard.panel(title).at("/fieldConfig/overrides/1/properties/0/value/0/options");
        return column(dashboard, title, 0, cluster).stream()
                .map(row -> "%s/%s: %s"
                        .formatted(
                                row.label("db_cluster"),
                                row.label("lock"),
                                names.at("/" + (int) row.value() + "/text").asText()));
    }

    private static double stat(Dashboard dashboard, String title, String cluster) {
        List<Series> result = column(dashboard, title, 0, cluster);
        assertThat(result).as(title).hasSize(1);
        return result.get(0).value();
    }

    private static List<Series> column(Dashboard dashboard, String title, int target, String cluster) {
        return query(
                dashboard.panel(title).get("targets").get(target).get("expr").asText(), cluster);
    }

    private static List<Series> query(String promql, String cluster) {
        return TROUBLE.prometheus.query(Dashboard.interpolate(promql, cluster));
    }

    private static JsonNode run(JsonNode target) {
        long end = Instant.now().getEpochSecond() + 1;
        String endpoint = target.path("instant").asBoolean()
                ? "query?"
                : "query_range?start=%d&end=%d&step=1&".formatted(end - 60, end);
        return TROUBLE.prometheus
                .api("/api/v1/" + endpoint + "query="
                        + Http.encode(Dashboard.interpolate(target.get("expr").asText(), "billing")))
                .get("result");
    }
}
