package advisorylock.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Programs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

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

    @Test
    void exampleScrapeConfigurationLoadsTheRules() {
        assertThat(promtool("check", "config", "--lint-fatal", Shipped.PROMETHEUS_EXAMPLE.toString()))
                .contains("Checking " + Shipped.RULES);
    }

    private static String promtool(String... arguments) {
        return Programs.run("promtool", arguments).orFail().output();
    }
}
