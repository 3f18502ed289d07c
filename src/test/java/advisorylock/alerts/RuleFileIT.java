package advisorylock.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rule file and the example scrape configuration, under promtool. */
class RuleFileIT {
    static List<Path> ruleTests() {
        return Shipped.filesIn(Shipped.RULE_TESTS);
    }

    @ParameterizedTest
    @MethodSource("ruleTests")
    void alertsFireAndStaySilentAsTheirTestsSay(Path file) {
        assertThat(promtool("test", "rules", file.toString())).contains("SUCCESS");
    }

    /** vmalert gives its external labels to each alert and to {@code $labels}, although no series has them. */
    @ParameterizedTest
    @ValueSource(strings = {"blocking", "exporter-absent"})
    void rulesWorkUnderARulerThatAddsAClusterLabel(String cases) {
        Path rules = Scratch.file(
                "rules.yml",
                Shipped.text(Shipped.RULES)
                        .replace("labels:\n", "labels:\n          cluster: eu-1\n")
                        .replace("$labels.cluster", "\"eu-1\""));
        String expectingTheLabel = Shipped.text(Shipped.RULE_TESTS.resolve(cases + ".test.yml"))
                .replace("../" + Shipped.RULES.getFileName(), rules.toString())
                .replace("exp_labels: {", "exp_labels: {cluster: eu-1, ")
                .replace("labels: '{alertname", "labels: '{cluster=\"eu-1\",alertname");

        assertThat(promtool(
                        "test",
                        "rules",
                        Scratch.file("test.yml", expectingTheLabel).toString()))
                .contains("SUCCESS");
    }

    @Test
    void exampleScrapeConfigurationLoadsTheRules() {
        assertThat(promtool("check", "config", "--lint-fatal", Shipped.PROMETHEUS_EXAMPLE.toString()))
                .contains("Checking " + Shipped.RULES);
    }

    private static String promtool(String... arguments) {
        return Programs.run("promtool", arguments).orFail().output();
    }
}
