package advisorylock.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No alert ships without its documentation and its tests, or too tangled to edit. */
class AlertDocsTest {
    static List<String> alerts() {
        return Shipped.yaml(Shipped.RULES).findValuesAsText("alert").stream()
                .distinct()
                .toList();
    }

    @Test
    void runbookAndReferenceCoverExactlyTheShippedAlerts() {
        assertThat(Shipped.find("(?m)^## (AdvisoryLock\\w+)$", Shipped.text(Shipped.RUNBOOK)))
                .isEqualTo(alerts());
        assertThat(Shipped.find("(?m)^\\| \\[(AdvisoryLock\\w+)]", Shipped.text(Path.of("docs/alerts.md"))))
                .isEqualTo(alerts());
    }

    @Test
    void noExpressionIsOverTwelveLines() {
        assertThat(Shipped.yaml(Shipped.RULES).findValuesAsText("expr"))
                .hasSizeGreaterThanOrEqualTo(alerts().size())
                .allSatisfy(expression -> assertThat(expression.lines()).hasSizeBetween(1, 12));
    }

    @Test
    void noAnnotationRunsMoreThanOneQuery() {
        assertThat(Shipped.yaml(Shipped.RULES).findValues("annotations").stream()
                        .flatMap(JsonNode::valueStream)
                        .map(annotation -> annotation.asText().split("\\bquery\\b", -1).length - 1))
                .containsOnly(0, 1);
    }

    @ParameterizedTest
    @MethodSource("alerts")
    void alertLinksToItsOwnCompleteSection(String alert) {
        String url = Shipped.find("(?s)alert: " + alert + "\\n.*?runbook_url: (\\S+)", Shipped.text(Shipped.RULES))
                .get(0);
        String section = Shipped.find("(?s)\\n## " + alert + "\\n(.*?)(?=\\n## |\\z)", Shipped.text(Shipped.RUNBOOK))
                .get(0);

        assertThat(url).isEqualTo("docs/runbook.md#" + alert.toLowerCase(Locale.ROOT));
        assertThat(section).containsSubsequence("**Meaning.**", "**Confirm.**", "**End.**", "**Prevent.**");
    }

    @ParameterizedTest
    @MethodSource("alerts")
    void alertIsTestedFiringAndSilent(String alert) {
        String tests =
                Shipped.filesIn(Shipped.RULE_TESTS).stream().map(Shipped::text).collect(Collectors.joining());

        assertThat(tests)
                .containsPattern("alertname: " + alert + "\\s+exp_alerts:\\s+- exp_labels")
                .contains("alertname: " + alert + ", exp_alerts: []");
    }
}
