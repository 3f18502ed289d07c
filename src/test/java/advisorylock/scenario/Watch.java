package advisorylock.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Scrape;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Starting the exporter on servers, and looking at what it says. */
final class Watch {
    /** Leaves the daemon with its first sample. */
    static final String ONE_SAMPLE = "sampling.interval = 1h";

    private Watch() {}

    /** A file with the server as the cluster {@code db}, and these further lines. */
    static String config(Server server, String... lines) {
        return Configs.fast(server.cluster("db")) + String.join("\n", lines);
    }

    /** The cluster {@code db} with several members. */
    static String cluster(List<Server> servers, String... settings) {
        String[] members = servers.stream().map(Server::member).toArray(String[]::new);
        return Configs.cluster("db", Configs.url(servers.get(0).engine(), members), settings);
    }

    static Exporter watch(Server server, String... lines) {
        return watch(config(server, lines));
    }

    /** Starts the daemon, and waits until every member is up. */
    static Exporter watch(String config) {
        Exporter exporter = Exporter.start(config);
        try {
            awaitUp(exporter);
        } catch (AssertionError e) {
            exporter.close();
            throw e;
        }
        return exporter;
    }

    static Scrape awaitUp(Exporter exporter) {
        return exporter.await(
                scrape -> assertThat(scrape.all("member_up")).isNotEmpty().allMatch(up -> up.value() == 1));
    }

    /** Waits until the one series with these labels has the value. */
    static Scrape awaitValue(Exporter exporter, double value, String metric, String... labels) {
        return exporter.await(scrape -> assertThat(scrape.value(metric, labels))
                .as(metric + Arrays.toString(labels))
                .isEqualTo(value));
    }

    static Scrape awaitAbove(Exporter exporter, double value, String metric, String... labels) {
        return exporter.await(scrape -> assertThat(scrape.value(metric, labels))
                .as(metric + Arrays.toString(labels))
                .isGreaterThan(value));
    }

    /** Fails at the first scrape that breaks the invariant, until one satisfies {@code done}. */
    static void throughout(Exporter exporter, Predicate<Scrape> done, Consumer<Scrape> invariant) {
        Wait.patiently().until(() -> {
            Scrape scrape = exporter.scrape();
            invariant.accept(scrape);
            return done.test(scrape);
        });
    }

    /** True once there is a sample from this many seconds after now. */
    static Predicate<Scrape> nextSeconds(double seconds) {
        double end = Truth.now() + seconds;
        return scrape -> scrape.all(Truth.SAMPLED_AT).stream().anyMatch(at -> at.value() > end);
    }

    /** Asserts that the metrics have series, and that all of them are zero. */
    static void assertZero(Scrape scrape, String... metrics) {
        for (String metric : metrics) {
            assertThat(scrape.all(metric)).as(metric).isNotEmpty().allMatch(series -> series.value() == 0);
        }
    }

    /** Asserts that the member says nothing about its locks, not even zero. */
    static void assertNoLockGauges(Scrape scrape) {
        assertThat(scrape.series())
                .extracting(Series::name)
                .noneMatch(name -> name.matches("advisory_lock_(holders|waiters|keys?_.*|overdue_.*|.*_age_.*)"));
    }

    /** The API's locks for a query. */
    static List<JsonNode> locks(Exporter exporter, String query) {
        return exporter.api(query).get("locks").valueStream().toList();
    }

    /** Waits until the API shows the one hold of this lock with the diagnosis, and returns it. */
    static JsonNode awaitDiagnosis(Exporter exporter, String lock, String diagnosis) {
        return Wait.patiently()
                .until(
                        () -> locks(exporter, "lock=" + lock),
                        holds -> holds.size() == 1
                                && holds.get(0).at("/holder/diagnosis").asText().equals(diagnosis))
                .get(0);
    }
}
