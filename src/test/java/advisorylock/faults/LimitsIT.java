package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.OnServers;
import advisorylock.harness.Result;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each stated limit is reached, and then passed, with the heap that a container of 512 MiB has. */
@Execution(ExecutionMode.CONCURRENT)
class LimitsIT {
    private static final String HEAP = "-XX:MaxRAM=512m";
    private static final int FILE_BYTES = 4 << 20;

    private final int deadPort = Scratch.freePort();

    @Test
    void fileOfFourMebibytesIsTheLargest() {
        assertThat(check(padded(clusters(1, "") + "#", "x", FILE_BYTES)).exitCode())
                .isZero();
        assertRefused(padded("clusters = []", "\n", FILE_BYTES), "memory");
        assertRefused(padded("clusters = []\n#", "x", FILE_BYTES + 1), "limit of 4 MiB");
    }

    @Test
    void reloadOfAFileThatIsAllSmallValuesIsRefusedAndEndsNothing() {
        try (Exporter exporter = Planted.command("clusters = []", HEAP).start()) {
            Wait.patiently().until(() -> exporter.log().contains("configuration loaded"));
            exporter.writeConfig(padded("clusters = [", "{a=1},", FILE_BYTES - 10) + "]");
            exporter.signal("HUP");
            exporter.await(scrape -> assertThat(scrape.value("exporter_config_last_reload_successful"))
                    .isZero());
        }
    }

    @Test
    void aFileIsValidWithAnyHeapButASmallDaemonRefusesToReloadIt() {
        String large = clusters(200, "") + rules(100);
        assertThat(Planted.command(large, "-Xmx48m").run("check", "--offline").exitCode())
                .isZero();
        try (Exporter exporter = Planted.command(clusters(1, ""), "-Xmx48m").start()) {
            Wait.patiently().until(() -> exporter.log().contains("configuration loaded"));
            exporter.writeConfig(large);
            exporter.signal("HUP");
            Wait.patiently().until(() -> exporter.log().contains("too little memory"));
            assertThat(exporter.stop()).isZero();
        }
    }

    @Test
    void fiveThousandMembersAndAThousandRulesRunAndReloadThoughAllAreDown() {
        String config = clusters(5_000, rules(1_000)) + "sampling.interval = 20s";
        try (Exporter exporter = Planted.command(config, HEAP).start()) {
            Wait.patiently().until(() -> exporter.log().contains("configuration loaded"));
            exporter.signal("HUP");
            Wait.patiently().until(() -> exporter.log().contains("configuration reloaded"));
            Wait.patiently().until(() -> exporter.logLines("reason=connect").size() == 5_000);
            exporter.await(scrape -> assertThat(scrape.problems()).hasSize(5_000));
            assertThat(exporter.stop()).isZero();
            Planted.assertHidden(exporter.log());
        }
    }

    @Test
    void oneMoreMemberOrRuleIsRefused() {
        assertRefused(clusters(5_001, ""), "limit of 5000");
        assertRefused(clusters(1, rules(1_001)), "limit is 1000");
    }

    @Test
    void theMostMembersTimesRulesCanBeScrapedAndMoreAreRefused() {
        String refusal = assertRefused(clusters(5_000, "") + rules(1_000), "members times lock names");
        int members = Integer.parseInt(refusal.replaceFirst("(?s).*the limit is (\\d+).*", "$1")) / 1_001;
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared()) {
            String config = Configs.fast(IntStream.range(0, members)
                            .mapToObj(i -> server.cluster("db" + i))
                            .toArray(String[]::new))
                    + rules(1_000) + "sampling { interval = 3s, timeout = 1m }";
            try (Exporter exporter = Planted.command(config, HEAP).start()) {
                // Each scraper's format is encoded and kept apart.
                Throwable failure = catchThrowable(() -> {
                    exporter.afterSamples(0);
                    exporter.get("/metrics", "Accept", "application/openmetrics-text", "Accept-Encoding", "gzip");
                    exporter.get("/metrics", "Accept", "application/openmetrics-text");
                    assertThat(exporter.afterSamples(2).all("holders")).hasSize(members * 1_001);
                });
                assertThat(failure)
                        .as(exporter.logLines("OutOfMemoryError").toString())
                        .isNull();
            }
        }
    }

    @OnServers
    void pastMaxLocksTheSampleIsTruncatedKeepsTheWaitersAndEndsNoHold(Launcher launcher) {
        try (Server server = launcher.shared()) {
            // The holder of the job becomes the leak, so that its first key can be among those cut off.
            Session holder = Planted.holder(server, "job");
            String config = Configs.fast(server.cluster("db"))
                    + "sampling.max-locks = 50, locks = [ { name = job, key = job, max-hold = 1s } ]";
            try (Exporter exporter = Planted.command(config, HEAP).start()) {
                exporter.await(scrape ->
                        assertThat(scrape.value("overdue_holds", "lock", "job")).isOne());
                holder.lockRange(1, 2_000);
                for (String key : List.of("job", "1", "2000")) {
                    server.session("waiter").waitFor(key);
                }
                Scrape truncated = exporter.afterSamples(2);
                assertThat(truncated.problems()).containsExactly("truncated");
                assertThat(truncated.value("member_up")).isOne();
                assertThat(truncated.all("waiters").stream()
                                .mapToDouble(Series::value)
                                .sum())
                        .isEqualTo(3);
                double age = truncated.value("held_age_seconds", "lock", "job");

                exporter.writeConfig(config + "\nsampling.max-locks = 5000");
                exporter.signal("HUP");
                Scrape whole =
                        exporter.await(scrape -> assertThat(scrape.problems()).isEmpty());
                assertThat(whole.value("holders", "lock", "unnamed")).isEqualTo(2_000);
                assertThat(whole.value("held_age_seconds", "lock", "job"))
                        .isGreaterThan(age)
                        .isGreaterThan(1);
                assertThat(exporter.logLines("event=overdue", "lock=job")).hasSize(1);
                assertThat(exporter.logLines("event=ended")).isEmpty();
                Planted.assertHidden(exporter);
            }
        }
    }

    /** The rules are the first cluster's own. */
    private String clusters(int count, String rules) {
        return Configs.fast(IntStream.range(0, count)
                .mapToObj(i -> Configs.cluster(
                        "db" + i,
                        Configs.url(i % 2 == 0 ? Engine.POSTGRESQL : Engine.MYSQL, "127.0.0.1:" + deadPort),
                        i == 0 ? rules : ""))
                .toArray(String[]::new));
    }

    static String rules(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> "{ name = job%d, key = \"%d\" }".formatted(i, i))
                .collect(Collectors.joining("\n", "locks = [\n", "]\n"));
    }

    private static String padded(String start, String filler, int bytes) {
        return start + filler.repeat((bytes - start.length()) / filler.length());
    }

    private static Result check(String config) {
        return Planted.command(config, HEAP).run("check", "--offline");
    }

    private static String assertRefused(String config, String complaint) {
        Result result = check(config);
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains(complaint);
        Planted.assertHidden(result.output());
        return result.stderr();
    }
}
