package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Exporter;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** Waits for the one member of a cluster to reach a state, and looks for planted secrets once it has. */
final class Members {
    private Members() {}

    static Scrape awaitUp(Exporter exporter, String cluster) {
        Scrape up = exporter.await(scrape -> assertThat(scrape.value("member_up", "db_cluster", cluster))
                .as(cluster)
                .isOne());
        Planted.assertHidden(exporter);
        return up.where("db_cluster", cluster);
    }

    /** The log must have a line for the problem with all these words. */
    static void awaitDown(Exporter exporter, String cluster, String reason, String... words) {
        Scrape down = exporter.await(
                        scrape -> assertThat(scrape.where("db_cluster", cluster).problems())
                                .as(cluster)
                                .containsExactly(reason))
                .where("db_cluster", cluster);
        assertThat(down.value("member_up")).isZero();
        assertThat(down.all("holders")).isEmpty();
        Wait.patiently()
                .untilAsserted(() -> assertThat(exporter.logLines("db_cluster=" + cluster + " ", "reason=" + reason))
                        .anyMatch(
                                line -> Stream.of(words).allMatch(line::contains),
                                List.of(words).toString()));
        Planted.assertHidden(exporter);
    }

    /** A cluster whose password is in a file. */
    static String withPasswordFile(String name, String url, String user, Path file) {
        return "{ name = %s, url = \"%s\", user = %s, password-file = \"%s\" }".formatted(name, url, user, file);
    }

    /** Replaces a file in one step. */
    static void replace(Path file, String text) {
        Unchecked.run(() -> Files.move(Scratch.file("next", text), file, StandardCopyOption.ATOMIC_MOVE));
    }

    static String read(Path file) {
        return Unchecked.get(() -> Files.readString(file));
    }
}
