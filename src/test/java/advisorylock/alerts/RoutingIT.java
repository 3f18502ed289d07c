package advisorylock.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Http;
import advisorylock.harness.Programs;
import advisorylock.harness.Wait;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The example Alertmanager configuration. */
class RoutingIT {
    @Test
    void exampleIsValid() {
        assertThat(amtool("check-config " + Shipped.ALERTMANAGER_EXAMPLE)).contains("SUCCESS");
    }

    @ParameterizedTest
    @CsvSource({
        "AdvisoryLockBlocking, critical, pager",
        "AdvisoryLockForgotten, warning, chat",
        "AdvisoryLockMemberDown, warning, chat"
    })
    void onlyCriticalAlertsPage(String alert, String severity, String receiver) {
        assertThat(amtool("config routes test --config.file=%s alertname=%s severity=%s"
                        .formatted(Shipped.ALERTMANAGER_EXAMPLE, alert, severity)))
                .isEqualToIgnoringWhitespace(receiver);
    }

    @ParameterizedTest
    @CsvSource({"critical, payments-pager", "warning, payments-chat"})
    void teamGetsItsOwnAlerts(String severity, String receiver) {
        assertThat(amtool("config routes test --config.file=%s alertname=AdvisoryLockBlocking team=payments severity=%s"
                        .formatted(Shipped.ALERTMANAGER_EXAMPLE, severity)))
                .isEqualToIgnoringWhitespace(receiver);
    }

    @Test
    void worseAlertInhibitsTheMilderOneOnlyForTheSameLockKeyOrMember() {
        try (Alertmanager alertmanager = new Alertmanager()) {
            String alerts = "--alertmanager.url=http://" + alertmanager.address() + " alert ";
            List.of(
                            "AdvisoryLockBlocking severity=critical db_cluster=billing lock=flyway",
                            "AdvisoryLockForgotten severity=warning db_cluster=billing lock=flyway expected=inhibited",
                            "AdvisoryLockForgotten severity=warning db_cluster=billing lock=nightly",
                            "AdvisoryLockForgotten severity=warning db_cluster=shop lock=flyway",
                            "AdvisoryLockForgotten severity=warning db_cluster=billing lock=flyway namespace=staging",
                            "AdvisoryLockBlocking severity=warning db_cluster=billing lock=unnamed database=app key=1",
                            "AdvisoryLockForgotten db_cluster=billing lock=unnamed database=app key=1 expected=inhibited",
                            "AdvisoryLockForgotten db_cluster=billing lock=unnamed database=app key=2",
                            "AdvisoryLockForgotten db_cluster=billing lock=unnamed database=crm key=1",
                            "AdvisoryLockTableFilling severity=critical db_cluster=billing member=a",
                            "AdvisoryLockTableFilling severity=warning db_cluster=billing member=a expected=inhibited",
                            "AdvisoryLockTableFilling severity=warning db_cluster=billing member=b")
                    .forEach(alert -> amtool(alerts + "add " + alert));

            Wait.patiently()
                    .untilAsserted(() -> assertThat(Http.json(amtool(alerts + "query --inhibited --output=json")))
                            .extracting(alert -> alert.at("/labels/expected").asText())
                            .containsExactly("inhibited", "inhibited", "inhibited"));
        }
    }

    private static String amtool(String arguments) {
        return Programs.run("amtool", arguments.split(" ")).orFail().stdout();
    }
}
