package advisorylock.metrics;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.FakeMember;
import advisorylock.lock.Mode;
import advisorylock.report.Report;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetricsTest {
    private static final Path GOLDEN = Path.of("src/test/resources/metrics.txt");

    @Test
    void theManualListsExactlyTheMetricsOfTheCode() throws IOException {
        List<String> documented = Files.readAllLines(Path.of("docs/metrics.md")).stream()
                .filter(line -> line.startsWith("| `advisory_lock_"))
                .toList();
        assertThat(String.join("\n", documented))
                .isEqualTo(Stream.of(Metric.values())
                        .map(metric -> "| `%s` | %s | %s | %s |"
                                .formatted(
                                        metric.fullName(),
                                        metric.isCounter() ? "counter" : "gauge",
                                        String.join(", ", metric.labelNames()),
                                        metric.metadata().getHelp()))
                        .collect(Collectors.joining("\n")));
    }

    /** Run with -Dgolden.update to accept a change. */
    @Test
    void aMemberThatIsDownHasNoLockGaugesBesideOneThatIsUp() throws IOException {
        FakeMember up = new FakeMember("up:5432", "");
        up.waits = List.of(FakeMember.waiting(2, 72707369, Mode.EXCLUSIVE, 8));
        up.sample(1000, held(idle(1), 950, 72707369));
        new FakeMember("down:5432", up)
                .becomes("down", 1, false)
                .sample(990, held(idle(1), 50, 7))
                .fail();
        Report report = up.tracker.report(FakeMember.seconds(1001));

        String text = PrometheusTextFormatWriter.create()
                .toDebugString(new MetricsCollector(
                                () -> report, () -> new ExporterStatus("1.2.3", true, Instant.ofEpochSecond(900), true))
                        .collect());
        String samples = text.replaceAll("(?m)^# HELP .*\n", "");
        if (System.getProperty("golden.update") != null) {
            Files.writeString(GOLDEN, samples);
        }
        assertThat(samples).isEqualTo(Files.readString(GOLDEN));
    }
}
