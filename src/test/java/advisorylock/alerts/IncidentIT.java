package advisorylock.alerts;

import static advisorylock.harness.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Http;
import advisorylock.harness.Launchers;
import advisorylock.harness.PgBouncer;
import advisorylock.harness.Prometheus;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A deploy hangs on a leaked Flyway lock, while the exporter is killed and restarted. Every tool tells one story. */
class IncidentIT {
    private static final int INTERVAL_SECONDS = 1;
    private static final int LIMIT_SECONDS = 20;

    /** For a sample, a scrape and an evaluation to follow one another on a crowded machine. */
    private static final int PIPELINE_SECONDS = 8;

    private static final String SAMPLED_AT = "sample_last_success_timestamp_seconds";

    private FlywayIncident incident;

    @Test
    void hungDeployPagesOnceWithTheTrueAgeAndTheAdviceEndsIt() throws Exception {
        int port = Scratch.freePort();
        Path state = Scratch.directory("state");
        try (Alertmanager alertmanager = new Alertmanager();
                Server server = Launchers.first(POSTGRESQL).start();
                PgBouncer pooler = new PgBouncer(server);
                Exporter exporter = ExporterCommand.withConfig(Configs.fast(server.cluster("billing"))
                                + """
                                sampling.interval = %ds
                                locks = [{ name = flyway, max-hold = %ds }]
                                web.listen-address = "127.0.0.1:%d"
                                storage.path = "%s"
                                """.formatted(INTERVAL_SECONDS, LIMIT_SECONDS, port, state))
                        .startConfiguredFor(port);
                Prometheus prometheus = new Prometheus(prometheusConfig(exporter, alertmanager))) {
            exporter.afterSamples(1);
            incident = new FlywayIncident(server, pooler);
            incident.leakTheLock();
            Future<Integer> deploy = incident.startTheNextDeploy("next-deploy");

            exporter.await(
                    scrape -> assertThat(flyway(scrape, "held_age_seconds")).isGreaterThan(5));
            Wait.patiently()
                    .ignoreExceptions()
                    .until(() -> Files.readString(state.resolve("state.json")).contains("flyway"));
            assertThat(flyway(exporter.scrape(), "overdue_holds")).isZero();
            exporter.close();
            exporter.start();
            double backAt = assertMetricsHaveTheTrueAge(exporter);

            JsonNode page = Wait.patiently()
                    .until(() -> pages(alertmanager), pages -> !pages.isEmpty())
                    .get(0);
            assertPageIsOnTimeAndNamesThePoller(page, backAt, prometheus);

            exporter.restart();
            assertMetricsHaveTheTrueAge(exporter);
            assertThat(flyway(exporter.scrape(), "overdue_holds")).isOne();
            String advice = assertApiAndLocksAgree(exporter);
            awaitEvaluation(prometheus);
            assertThat(pages(alertmanager)).containsExactly(page);
            assertThat(deploy).isNotDone();

            assertThat(server.query(advice)).as(advice).isEqualTo("t");
            double endedAt = FlywayIncident.now();

            assertThat(deploy.get(Wait.LIMIT.toSeconds(), TimeUnit.SECONDS)).isOne();
            assertHistoryHasTheWholeHold(exporter, endedAt);
            assertThat(pages(alertmanager))
                    .filteredOn(alert -> alert.get("status").asText().equals("firing"))
                    .hasSize(1);
        }
    }

    private void assertTrueAge(String source, double age, double moment) {
        assertThat(age)
                .as("the age in " + source)
                .isBetween(incident.leastAge(moment) - 2 * INTERVAL_SECONDS, incident.greatestAge(moment) + 0.01);
    }

    /** Returns the moment of the sample. */
    private double assertMetricsHaveTheTrueAge(Exporter exporter) {
        Scrape scrape =
                exporter.await(seen -> assertThat(flyway(seen, "holders")).isOne());
        assertTrueAge("the metrics", flyway(scrape, "held_age_seconds"), scrape.value(SAMPLED_AT));
        return scrape.value(SAMPLED_AT);
    }

    private void assertPageIsOnTimeAndNamesThePoller(JsonNode page, double backAt, Prometheus prometheus) {
        assertThat(page.at("/labels/alertname").asText()).isEqualTo("AdvisoryLockBlocking");
        String text = page.at("/annotations/description").asText();
        assertThat(text)
                .containsPattern("Poller for key .* application \"next-deploy\"")
                .contains("a shared connection")
                .doesNotContain("\"web\"", "\"mailer\"");
        double firedAt = seconds(page.get("startsAt").asText());
        assertThat(incident.greatestAge(firedAt)).isGreaterThan(LIMIT_SECONDS);
        // After a gap a hold needs six more samples to be overdue, and its poller six intervals to page.
        double untilOverdue = Math.max(LIMIT_SECONDS - incident.leastAge(backAt), 6 * INTERVAL_SECONDS);
        assertThat(firedAt - backAt).isLessThan(untilOverdue + 6 * INTERVAL_SECONDS + PIPELINE_SECONDS);
        assertShownAge(
                "the page",
                Shipped.find("Held for at least (.*?) on ", text).get(0),
                sampleKnownAt(firedAt - 1, prometheus),
                sampleKnownAt(firedAt, prometheus));
    }

    /** The moment of the latest sample that Prometheus had scraped by then. */
    private static double sampleKnownAt(double moment, Prometheus prometheus) {
        return prometheus
                .query(String.format(Locale.ROOT, "advisory_lock_%s @ %.3f", SAMPLED_AT, moment))
                .get(0)
                .value();
    }

    /** Returns the statement that both advise. */
    private String assertApiAndLocksAgree(Exporter exporter) {
        JsonNode api = Wait.patiently()
                .until(
                        () -> exporter.api("lock=flyway"),
                        answer -> !answer.at("/locks/0/pollers").isEmpty());
        JsonNode hold = api.at("/locks/0");
        assertTrueAge(
                "the API",
                hold.get("held_age_seconds").asDouble(),
                api.at("/members/0/" + SAMPLED_AT).asDouble());
        assertThat(hold.at("/holder/diagnosis").asText()).isEqualTo("reused");
        assertThat(hold.at("/pollers/0/application").asText()).isEqualTo("next-deploy");
        String advice = hold.at("/advice/statement").asText();

        String table = exporter.command().run("locks").orFail().stdout();
        assertThat(table).contains("shared connection", "next-deploy", advice);
        double shownAt =
                seconds(Shipped.find("as of (\\S+ \\S+) UTC", table).get(0).replace(' ', 'T') + "Z");
        assertShownAge(
                "locks",
                Shipped.find("flyway +\\d+ in app +(?:>=)?(.*?) +OVERDUE", table)
                        .get(0),
                shownAt,
                shownAt + 1);
        return advice;
    }

    private void assertHistoryHasTheWholeHold(Exporter exporter, double endedAt) {
        JsonNode ended = Wait.patiently()
                .until(
                        () -> Http.json(Http.body(exporter.port(), "/api/v1/history"))
                                .get("holds"),
                        holds -> !holds.isEmpty());
        assertThat(ended).singleElement().satisfies(hold -> {
            assertThat(hold.get("ended_by").asText()).isEqualTo("session_ended");
            assertThat(hold.get("peak_pollers").asInt()).isOne();
        });
        double lastSeenAt = seconds(ended.at("/0/ended_at").asText());
        assertThat(lastSeenAt).isBetween(endedAt - 3 * INTERVAL_SECONDS, endedAt + INTERVAL_SECONDS);
        assertTrueAge("the history", ended.at("/0/held_age_seconds").asDouble(), lastSeenAt);
        String printed = exporter.command().run("history").orFail().stdout();
        assertShownAge(
                "history", Shipped.find("Held for (?:>=)?(.*?),", printed).get(0), lastSeenAt, lastSeenAt);
        assertThat(exporter.logLines("event=ended", "lock=flyway")).hasSize(1);
    }

    /** An age such as "1m 5s", which is rounded down to a second, as of a sample between the two moments. */
    private void assertShownAge(String source, String age, double earliest, double latest) {
        assertThat((double) Duration.parse("PT" + age.replace(" ", "")).toSeconds())
                .as("the age in " + source)
                .isBetween(incident.leastAge(earliest) - 2 * INTERVAL_SECONDS - 1, incident.greatestAge(latest));
    }

    /** Waits until Alertmanager has had time to pass on what the rules made of the restarted exporter's data. */
    private static void awaitEvaluation(Prometheus prometheus) {
        String firing = "timestamp(ALERTS{alertname='AdvisoryLockBlocking', alertstate='firing'}) > "
                + (Instant.now().getEpochSecond() + 3);
        Wait.patiently().until(() -> !prometheus.query(firing).isEmpty());
    }

    private static String prometheusConfig(Exporter exporter, Alertmanager alertmanager) {
        return """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ['%s']
                alerting: {alertmanagers: [{static_configs: [{targets: ['%s']}]}]}
                scrape_configs: [{job_name: locks, static_configs: [{targets: ['127.0.0.1:%d']}]}]
                """.formatted(Shipped.RULES.toAbsolutePath(), alertmanager.address(), exporter.port());
    }

    private static List<JsonNode> pages(Alertmanager alertmanager) {
        return alertmanager.notifications().stream()
                .filter(notification -> notification.get("receiver").asText().equals("pager"))
                .flatMap(notification -> notification.get("alerts").valueStream())
                .toList();
    }

    private static double flyway(Scrape scrape, String metric) {
        return scrape.value(metric, "lock", "flyway");
    }

    private static double seconds(String moment) {
        return Instant.parse(moment).toEpochMilli() / 1000.0;
    }
}
