package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Programs;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What is in the release archive. */
class ArchiveIT {
    private static final Archive ARCHIVE = Archive.unpackInto("archive");

    @Test
    void holdsTheRulesDashboardsAndRunbook() {
        assertThat(List.of(
                        "LICENSE",
                        "alerts/advisory-lock-exporter.rules.yml",
                        "dashboards/fleet.json",
                        "dashboards/cluster.json",
                        "docs/install.md",
                        "docs/runbook.md"))
                .allSatisfy(file -> assertThat(ARCHIVE.home().resolve(file)).hasSameBinaryContentAs(Path.of(file)));
    }

    /** This also keeps test and demo libraries out: none of them is on the list. */
    @Test
    void licenceListIsExactlyTheShippedJars() {
        List<MatchResult> rows = Pattern.compile("(?m)^\\| `(.+?)` \\| .+ \\| (.+) \\|$")
                .matcher(ARCHIVE.read("licenses/README.md"))
                .results()
                .toList();

        assertThat(ARCHIVE.filesIn("lib"))
                .map(jar -> jar.getFileName().toString().replaceFirst("-[0-9][^-]*(-SNAPSHOT)?\\.jar$", ""))
                .as("lib/, against src/dist/licenses/README.md")
                .containsExactlyInAnyOrderElementsOf(
                        rows.stream().map(row -> row.group(1)).toList());
        assertThat(rows)
                .flatMap(row -> List.of(row.group(2).replace("`", "").split(", ", -1)))
                .filteredOn(text -> !text.equals("None"))
                .allSatisfy(
                        text -> assertThat(ARCHIVE.filesIn("licenses/" + text)).isNotEmpty());
        assertThat(ARCHIVE.read("licenses/mysql-connector-j/LICENSE")).contains("Universal FOSS Exception");
    }

    @Test
    void librariesStayWithin25Megabytes() {
        assertThat(ARCHIVE.filesIn("lib").stream()
                        .mapToLong(jar -> jar.toFile().length())
                        .sum())
                .isBetween(1L, 25_000_000L);
    }

    @Test
    void exampleIsValidAlsoWithItsSettingsUncommented() throws Exception {
        Path etc = Scratch.directory("etc");
        Files.writeString(etc.resolve("billing.password"), "any");
        Files.writeString(etc.resolve("shop.password"), "any");
        Files.copy(new CertificateAuthority().caFile(), etc.resolve("db-ca.pem"));
        String example = ARCHIVE.read("examples/exporter.conf").replace("/etc/advisory-lock-exporter", etc.toString());
        // Prose starts with a capital.
        String uncommented = example.replaceAll("(?m)^( *)# (?![A-Z])", "$1");

        assertThat(uncommented).contains("\nunnamed {");
        for (String config : List.of(example, uncommented)) {
            ExporterCommand.withConfig(config)
                    .program(ARCHIVE.launcher())
                    .run("check", "--offline")
                    .orFail();
        }
    }

    @Test
    void systemdFindsTheUnitSoundAndHardened() {
        String text = ARCHIVE.read("examples/advisory-lock-exporter.service")
                .replace("/opt/advisory-lock-exporter", ARCHIVE.home().toString());
        String unit = Scratch.file("exporter.service", text).toString();

        Result verified = Programs.run("systemd-analyze", "verify", unit).orFail();
        assertThat(verified.output()).doesNotContain("exporter.service");
        // An exposure of at most 1.5, where a unit without hardening has 9.6.
        Programs.run("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)
                .orFail();
    }
}
