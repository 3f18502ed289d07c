package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Http;
import advisorylock.harness.Unchecked;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.util.List;

/** What the chart rendered. */
record Manifests(String yaml) {
    static final YAMLMapper YAML = new YAMLMapper();

    List<JsonNode> all(String kind) {
        List<JsonNode> documents = Unchecked.get(
                () -> YAML.readerFor(JsonNode.class).<JsonNode>readValues(yaml).readAll());
        return documents.stream()
                .filter(document -> document.path("kind").asText().equals(kind))
                .toList();
    }

    JsonNode one(String kind) {
        List<JsonNode> all = all(kind);
        assertThat(all).as(kind).hasSize(1);
        return all.get(0);
    }

    JsonNode named(String kind, String name) {
        return all(kind).stream()
                .filter(document -> nameOf(document).equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + kind + " is named " + name));
    }

    /** The exporter's configuration in the ConfigMap that this Deployment mounts. */
    JsonNode configOf(JsonNode deployment) {
        String name =
                deployment.at("/spec/template/spec/volumes/0/configMap/name").asText();
        return Http.json(named("ConfigMap", name).at("/data/exporter.conf").asText());
    }

    static String nameOf(JsonNode object) {
        return object.at("/metadata/name").asText();
    }
}
