package advisorylock.alerts;

import advisorylock.harness.Unchecked;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;

/** The files under test. */
final class Shipped {
    static final Path RULES = Path.of("alerts/advisory-lock-exporter.rules.yml");
    static final Path RULE_TESTS = Path.of("alerts/tests");
    static final Path ALERTMANAGER_EXAMPLE = Path.of("alerts/examples/alertmanager.yml");
    static final Path PROMETHEUS_EXAMPLE = Path.of("alerts/examples/prometheus.yml");
    static final Path RUNBOOK = Path.of("docs/runbook.md");

    private Shipped() {}

    static String text(Path file) {
        return Unchecked.get(() -> Files.readString(file));
    }

    static JsonNode yaml(Path file) {
        // Jackson alone would not follow anchors.
        return new YAMLMapper().valueToTree(new Yaml().load(text(file)));
    }

    static List<Path> filesIn(Path directory) {
        return Unchecked.get(() -> {
            try (Stream<Path> files = Files.list(directory)) {
                return files.sorted().toList();
            }
        });
    }

    /** The first group of each match. */
    static List<String> find(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
    }
}
