package advisorylock.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an export from Grafana's editor tends to break. */
class DashboardFileTest {
    @ParameterizedTest
    @EnumSource
    void canBeProvisionedAnywhere(Dashboard dashboard) {
        JsonNode json = dashboard.json();

        assertThat(json.get("uid").asText())
                .isEqualTo("advisory-locks-" + dashboard.name().toLowerCase(Locale.ROOT));
        assertThat(json.has("__inputs") || json.hasNonNull("id")).isFalse();
        assertThat(json.findValues("datasource"))
                .extracting(source -> source.get("uid").asText())
                .containsOnly("${datasource}");
        assertThat(json.at("/templating/list"))
                .extracting(variable -> variable.get("name").asText())
                .contains("datasource", "db_cluster", "member", "lock");
        assertThat(Shipped.find("/d/([\\w-]+)", json.toString()))
                .containsExactly(dashboard == Dashboard.FLEET ? "advisory-locks-cluster" : "advisory-locks-fleet");
    }

    @ParameterizedTest
    @EnumSource
    void panelsAreBuiltInAndExplained(Dashboard dashboard) {
        assertThat(dashboard.panels())
                .extracting(panel -> panel.get("id").asInt())
                .doesNotHaveDuplicates();
        assertThat(dashboard.panels()).allSatisfy(panel -> {
            assertThat(panel.get("type").asText()).isIn("stat", "table", "timeseries", "state-timeline");
            assertThat(panel.path("description").asText()).isNotBlank();
            assertThat(panel.get("fieldConfig").toString()).containsAnyOf("\"unit\"", "\"mappings\"");
        });
    }
}
