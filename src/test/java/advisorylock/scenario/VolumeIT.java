package advisorylock.scenario;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.ONE_SAMPLE;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Very many locks: totals stay exact, and Prometheus is not flooded. */
class VolumeIT {
    private static final int SERIES_PER_MEMBER = 150;

    @Scenario
    void hundredThousandLocksAreCountedExactlyAndScrapedWithoutDatabaseWork(Launcher launcher) {
        boolean postgres = launcher.engine().isPostgres();
        try (Server server = postgres ? launcher.start("max_locks_per_transaction=512") : launcher.start()) {
            for (int session = 0; session < 50; session++) {
                server.session("queue").lockRange(1_000_000 + session * 2_000, 2_000);
            }
            server.session("deploy").waitFor("1099999");

            try (Exporter exporter = watch(server, "sampling { interval = 1s, timeout = 30s }")) {
                Scrape scrape = exporter.await(
                        now -> assertThat(now.all("key_held_age_seconds")).hasSize(20));
                assertThat(scrape.value("holders")).isEqualTo(100_000);
                assertThat(scrape.value("waiters")).isOne();
                assertThat(scrape.value("keys_omitted")).isEqualTo(100_000 - 20);
                assertThat(scrape.problems()).isEmpty();
                assertThat(scrape.where("db_cluster", "db").series()).hasSizeLessThan(SERIES_PER_MEMBER);
            }

            String exportersActivity = postgres
                    ? "SELECT max(query_start) FROM pg_stat_activity WHERE usename = 'lock_exporter'"
                    : "SELECT SUM(count_star) FROM performance_schema.events_statements_summary_by_user_by_event_name WHERE user = 'lock_exporter'";
            try (Exporter exporter = watch(server, ONE_SAMPLE, "sampling.timeout = 30s")) {
                String before = server.query(exportersActivity);
                for (int i = 0; i < 5; i++) {
                    assertThat(exporter.scrape().value("holders")).isEqualTo(100_000);
                    assertThat(exporter.api("limit=10").get("omitted").asInt()).isEqualTo(100_000 - 10);
                }
                assertThat(server.query(exportersActivity)).isNotNull().isEqualTo(before);
            }
        }
    }

    @Scenario(POSTGRESQL)
    void samplingGoesOnWhileALeakFillsTheLockTable(Launcher launcher) {
        try (Server server = launcher.start("max_connections=20");
                Exporter exporter = watch(server)) {
            Session queue = server.session("queue");
            String count = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'";
            queue.execute(count);
            server.session("xa").execute("BEGIN", "SELECT pg_advisory_xact_lock(8)", "PREPARE TRANSACTION 'x'");
            exporter.afterSamples(1);

            assertThatThrownBy(() ->
                            queue.execute("SELECT count(pg_advisory_lock(n)) FROM generate_series(1000001, 2000000) n"))
                    .hasMessageContaining("out of shared memory");
            Scrape full = exporter.afterSamples(3);

            assertThat(full.value("member_up")).isOne();
            assertThat(full.value("holders")).isEqualTo(Double.parseDouble(queue.query(count)));
            assertThat(full.value("holders")).isGreaterThan(0.8 * full.value("member_lock_table_capacity"));
            assertThat(full.where("db_cluster", "db").series()).hasSizeLessThan(SERIES_PER_MEMBER);

            queue.close();
            exporter.await(scrape -> {
                assertThat(scrape.value("holders"))
                        .as("the prepared transaction")
                        .isOne();
                assertThat(scrape.problems()).isEmpty();
            });
        }
    }

    @Scenario
    void thousandsOfShortLivedKeysAddFewSeriesAndCrowdOutNoOverdueHold(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "locks = [{ name = nightly, key = \"42\", max-hold = 1s }]")) {
            Set<Map<String, String>> everListed = new HashSet<>();
            Session web = server.session("web");
            // Each batch lasts long enough to be listed, and together they would fill 160 slots.
            for (int batch = 1; batch <= 8; batch++) {
                web.execute(
                        server.engine().isPostgres() ? "SELECT pg_advisory_unlock_all()" : "DO RELEASE_ALL_LOCKS()");
                web.lockRange(batch * 1_000_000L, 500);
                Scrape scrape = exporter.afterSamples(2);
                assertThat(scrape.value("holders", "lock", "unnamed")).isEqualTo(500);
                Stream.of("key_held_age_seconds", "key_waiters")
                        .flatMap(metric -> scrape.all(metric).stream())
                        .forEach(series -> everListed.add(series.labels()));
            }
            assertThat(everListed).hasSizeBetween(20, 120);

            server.session("cron").lock("42");
            awaitAbove(exporter, 1, "key_held_age_seconds", "lock", "nightly");
        }
    }
}
