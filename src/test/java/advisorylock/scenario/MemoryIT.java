package advisorylock.scenario;

import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitUp;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Many members full of changing locks, in the chart's default memory. They are one server, which spares the test's own memory. */
class MemoryIT {
    private static final int HOLDERS = 10;
    private static final int EACH = 20_000;

    @OnServers
    void largeMembersAreCutAndCountedExactlyWhileASmallOneIsSeenInFull(Launcher launcher) {
        boolean postgres = launcher.engine().isPostgres();
        try (Server large = postgres ? launcher.start("max_locks_per_transaction=2048") : launcher.start();
                Server small = launcher.shared()) {
            List<Session> holders = IntStream.rangeClosed(1, HOLDERS)
                    .mapToObj(i -> large.session("queue").lockRange(i * 1_000_000L, EACH))
                    .toList();
            small.session("cron").lock("42");
            String[] clusters = Stream.concat(
                            IntStream.range(0, postgres ? 20 : 6).mapToObj(i -> large.cluster("large" + i)),
                            Stream.of(small.cluster("small")))
                    .toArray(String[]::new);
            try (Exporter exporter = ExporterCommand.withConfig(
                            Configs.fast(clusters) + "sampling { interval = 3s, timeout = 60s }")
                    .env("JAVA_OPTS", "-XX:MaxRAM=512m")
                    .start()) {
                awaitUp(exporter);
                for (int round = 0; round < 3; round++) {
                    for (int i = 0; i < 50; i++) {
                        Session holder = holders.get(i % HOLDERS);
                        long key = (i % HOLDERS + 1) * 1_000_000L + round * 50L + i;
                        holder.lock(Long.toString(key + EACH)).unlock(Long.toString(key));
                    }
                    Scrape scrape = exporter.afterSamples(1);
                    assertThat(scrape.all("member_up")).allMatch(up -> up.value() == 1);
                    assertThat(scrape.problems()).containsOnly("truncated");
                    assertThat(scrape.where("db_cluster", "small").problems()).isEmpty();
                    assertThat(scrape.all("holders"))
                            .hasSize(clusters.length)
                            .allSatisfy(series -> assertThat(series.value())
                                    .isEqualTo(series.label("db_cluster").equals("small") ? 1 : HOLDERS * EACH));
                }
                assertZero(exporter.scrape(), "sample_failures_total");
            }
        }
    }
}
