package advisorylock.packaging;

import advisorylock.harness.Programs;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import advisorylock.harness.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The Helm chart, rendered for the release {@code locks} in the namespace {@code monitoring}. Values are YAML text. */
final class Chart {
    static final String DIRECTORY = "helm/advisory-lock-exporter";
    static final String RELEASE = "locks";
    static final String NAMESPACE = "monitoring";

    private Chart() {}

    /** The names of the files in {@code ci/}. */
    static List<String> ciFiles() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(DIRECTORY, "ci"))) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    static String ci(String file) {
        return Unchecked.get(() -> Files.readString(Path.of(DIRECTORY, "ci", file)));
    }

    /** Later values override earlier ones. */
    static Manifests render(String... values) {
        return new Manifests(template(DIRECTORY, values).orFail().stdout());
    }

    static Result template(String chart, String... values) {
        return Programs.run("helm", "template", RELEASE, chart, "--namespace", NAMESPACE, valuesFlag(values));
    }

    static String valuesFlag(String... values) {
        Stream<String> files =
                Stream.of(values).map(text -> Scratch.file("values.yaml", text).toString());
        return "--values=" + String.join(",", files.toList());
    }
}
