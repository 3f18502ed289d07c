package advisorylock.demo;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Child;
import advisorylock.harness.Http;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoIT {
    @Test
    void showsWhatItPromisesAndLeavesNothingBehind() {
        int port = Scratch.freePort();
        Path temporary = Scratch.directory("tmp");
        try (Child demo = Child.start(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + temporary,
                "-Dtest.servers=embedded",
                "--class-path=" + System.getProperty("java.class.path"),
                Demo.class.getName(),
                Integer.toString(port))) {
            demo.awaitReady(() -> demo.log().contains("Ctrl-C"));

            Scrape scrape = Scrape.parse(Http.body(port, "/metrics")).where("db_cluster", "postgresql");
            assertThat(scrape.value("overdue_holds", "lock", "billing_daily_usage"))
                    .isOne();
            assertThat(scrape.value("held_age_seconds", "lock", "unnamed")).isGreaterThan(2);
            assertThat(scrape.value("holders", "lock", "prisma_migrate")).isOne();
            assertThat(scrape.value("waiters", "lock", "scheduler")).isOne();
            assertThat(scrape.value("overdue_waiters", "lock", "scheduler")).isZero();
            assertThat(demo.log()).contains("pg_terminate_backend");
            assertThat(scrape.value("held_age_seconds", "lock", "flyway")).isGreaterThan(5);
            // The leak has passed its limit of 5 s, of which a single sample would show nothing.
            assertThat(demo.log())
                    .doesNotContain("Warning:")
                    .contains("From the exporter at http://127.0.0.1:" + port)
                    .containsPattern("flyway +77433833903597 in app +(>=)?([5-9]\\.\\d|\\d\\d|\\dm \\d+)s +OVERDUE .*"
                            + "shared connection.*\\n +poller .* OVERDUE .* deploy ");

            List<ProcessHandle> started = demo.process().descendants().toList();
            demo.signal("TERM");
            demo.awaitExit();
            assertThat(started).isNotEmpty().noneMatch(ProcessHandle::isAlive);
            assertThat(temporary).isEmptyDirectory();
        }
    }
}
