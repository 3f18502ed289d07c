package advisorylock.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No alert ships without its documentation and its tests. */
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
