package advisorylock.config;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's recipes are valid as they stand, once the files that they name exist. */
class RecipesIT {
    private static final Pattern CONFIGURATION = Pattern.compile("(?s)```hocon\n(.*?)```");
    private static final Pattern SECRET_PATH = Pattern.compile("/secrets/[\\w/.-]+");
    private static final Path CA_FILE = new CertificateAuthority().caFile();

    static Stream<Named<String>> recipes() throws IOException {
        return Arrays.stream(Files.readString(Path.of("docs/recipes.md")).split("\n## "))
                .skip(1)
                .map(section -> Named.of(section.lines().findFirst().orElseThrow(), section));
    }

    @ParameterizedTest
    @MethodSource("recipes")
    void saysHowFarItWasTriedAndPassesTheOfflineCheck(String recipe) {
        assertThat(recipe).containsPattern("\\*\\*(Run|Emulated|Read)");
        assertThat(CONFIGURATION.matcher(recipe).results()).isNotEmpty().allSatisfy(block -> {
            String text = SECRET_PATH
                    .matcher(block.group(1))
                    .replaceAll(path ->
                            Matcher.quoteReplacement(standIn(path.group()).toString()));
            Result result = ExporterCommand.withConfig(text).run("check", "--offline");
            assertThat(result.exitCode()).as(result.output()).isZero();
            assertThat(TestConfig.load(text).warnings()).isEmpty();
        });
    }

    private static Path standIn(String path) {
        return path.endsWith(".crt") || path.endsWith(".pem")
                ? CA_FILE
                : Scratch.file("secret", path.endsWith("/url") ? "postgresql://me:pw@db.example.com/app\n" : "text\n");
    }
}
