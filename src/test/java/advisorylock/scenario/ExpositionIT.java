package advisorylock.scenario;

import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.locks;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Child;
import advisorylock.harness.Exporter;
import advisorylock.harness.Http;
import advisorylock.harness.Launcher;
import advisorylock.harness.Programs;
import advisorylock.harness.Prometheus;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import java.nio.file.Path;
import java.util.List;

/** Prometheus accepts what the exporter serves, whatever applications call their locks. */
class ExpositionIT {
    private static final List<String> HOSTILE_NAMES = List.of(
            "quote\"} 1",
            "back\\slash\\",
            "a\nb",
            "a\\nb",
            "a\rb",
            "a\uFFFDb",
            "a\u2028b",
            "\u001b[31mred",
            "\u202Eright-to-left",
            "ключ-鍵",
            "'; drop table x; --");

    @Scenario
    void hostileNamesNeitherBreakAScrapeNorMergeSeries(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server);
                Prometheus prometheus = Prometheus.scraping(exporter)) {
            int holds = takeHostileLocks(server);

            Scrape scrape = exporter.afterSamples(2);

            assertThat(scrape.value("holders")).isEqualTo(holds);
            assertThat(scrape.all("key_held_age_seconds"))
                    .extracting(Series::labels)
                    .hasSize(holds)
                    .doesNotHaveDuplicates();
            assertThat(scrape.all("key_waiters"))
                    .extracting(Series::labels)
                    .hasSizeGreaterThanOrEqualTo(HOSTILE_NAMES.size())
                    .doesNotHaveDuplicates();
            Path text = Scratch.file("metrics.txt", Http.body(exporter.port(), "/metrics"));
            assertThat(Child.run(Programs.command("promtool", "check", "metrics")
                                    .redirectInput(text.toFile()))
                            .orFail()
                            .output())
                    .isBlank();
            Wait.patiently()
                    .untilAsserted(() -> assertThat(prometheus.query("advisory_lock_key_held_age_seconds"))
                            .hasSize(holds));

            String field = server.engine().isPostgres() ? "database" : "key";
            assertThat(locks(exporter, ""))
                    .extracting(lock -> lock.get(field).asText())
                    .containsAll(HOSTILE_NAMES);
            assertThat(exporter.command().run("locks", "--direct").orFail().stdout())
                    .doesNotContain("\u001b", "\r", "a\nb");
        }
    }

    @Scenario(POSTGRESQL)
    void detailCanBeKeptOutOfTheMetricsAndOnlyTheKnownPathsAnswer(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "detail.max-keys = 0", "known-locks = false")) {
            server.session("prisma").lock("72707369");

            Scrape scrape = exporter.afterSamples(2);

            assertThat(scrape.value("holders", "lock", "unnamed")).isOne();
            assertThat(scrape.value("keys_omitted")).isOne();
            assertThat(scrape.series()).allMatch(series -> series.label("key").isEmpty());
            assertThat(Http.body(exporter.port(), "/")).contains("metrics");
            assertThat(List.of("/-/healthy", "/-/ready", "/metricsXYZ", "/probe"))
                    .extracting(path -> exporter.get(path).statusCode())
                    .containsExactly(200, 200, 404, 404);
        }
    }

    @Scenario(POSTGRESQL)
    void pageIsReusedOnlyForTheSameRequestWhileNothingChanges(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "sampling.interval = 1h")) {
            exporter.await(scrape -> assertThat(scrape.value("member_up")).isOne());
            Wait.patiently()
                    .until(() -> exporter.get("/metrics")
                            .body()
                            .equals(exporter.get("/metrics").body()));

            assertThat(exporter.get("/metrics", "Accept", "application/openmetrics-text")
                            .body())
                    .endsWith("# EOF\n");
            assertThat(exporter.get("/metrics").body()).doesNotContain("# EOF");
            assertThat(exporter.get("/metrics?name%5B%5D=advisory_lock_member_up")
                            .body())
                    .doesNotContain("advisory_lock_holders");
            exporter.scrape();
            exporter.writeConfig("clusters = []");
            exporter.signal("HUP");
            Wait.patiently()
                    .until(() -> !exporter.logLines("configuration reloaded").isEmpty());
            assertThat(exporter.scrape().all("member_up")).isEmpty();
        }
    }

    /** PostgreSQL's keys are numbers, so there the hostile text is the name of the database. */
    private static int takeHostileLocks(Server server) {
        if (server.engine().isPostgres()) {
            for (String name : HOSTILE_NAMES) {
                server.createDatabase('"' + name.replace("\"", "\"\"") + '"');
                server.session(Account.APP, Http.encode(name), Http.encode(name))
                        .lock("42");
            }
            return HOSTILE_NAMES.size();
        }
        Session holder = server.session("hostile");
        HOSTILE_NAMES.forEach(holder::lock);
        if (server.engine() == MYSQL) {
            return HOSTILE_NAMES.size();
        }
        // MariaDB accepts names that it then shows alike: as question marks, or cut to 64 characters.
        holder.lock("😀").lock("x".repeat(64) + "1");
        server.session("hostile").lock("😁").lock("x".repeat(64) + "2");
        return HOSTILE_NAMES.size() + 4;
    }
}
