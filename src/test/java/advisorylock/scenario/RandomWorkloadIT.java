package advisorylock.scenario;

import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

class RandomWorkloadIT {
    private static final long SEED = Long.getLong("test.seed", 20_260_214);
    private static final int OBSERVATIONS = 5_000;

    /** One hold as one sample showed it. The sample read the server within {@code duration} of {@code at}. */
    private record Observation(double at, double duration, JsonNode hold) {
        double lower() {
            return hold.get("held_age_lower_bound_seconds").asDouble();
        }

        double upper() {
            return hold.get("held_age_upper_bound_seconds").asDouble(Double.POSITIVE_INFINITY);
        }
    }

    @Scenario
    void truthIsNeverOutsideTheBounds(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Workload workload = new Workload(server, SEED);
            List<Observation> observations = new ArrayList<>();
            // The second exporter meets holds whose beginning it has not seen.
            for (int exporters = 1; exporters <= 2; exporters++) {
                try (Exporter exporter = watch(server)) {
                    observations.addAll(observe(exporter, OBSERVATIONS / 2));
                }
            }

            assertThat(workload.failures()).isEmpty();
            assertThat(observations).as("seed " + SEED).allSatisfy(seen -> assertEnclosesTheTruth(seen, workload));
            assertThat(observations)
                    .as("bounds that say something")
                    .filteredOn(observation -> observation.lower() > 0 && Double.isFinite(observation.upper()))
                    .hasSizeGreaterThan(OBSERVATIONS / 5);
        }
    }

    private static List<Observation> observe(Exporter exporter, int count) {
        Set<Double> samples = new HashSet<>();
        List<Observation> observations = new ArrayList<>();
        Wait.patiently().until(() -> {
            Scrape scrape = exporter.scrape();
            double at = scrape.value(Truth.SAMPLED_AT);
            if (samples.add(at)) {
                JsonNode api = exporter.api("limit=1000");
                if (api.at("/members/0/" + Truth.SAMPLED_AT).asDouble() == at) {
                    double duration = scrape.value("sample_duration_seconds") + Truth.ROUNDING;
                    api.get("locks").forEach(hold -> observations.add(new Observation(at, duration, hold)));
                }
            }
            return observations.size() >= count;
        });
        return observations;
    }

    private static void assertEnclosesTheTruth(Observation seen, Workload workload) {
        assertThat(seen.hold().get("held_age_seconds").asDouble()).isBetween(seen.lower(), seen.upper());

        // A key that was retaken while the sample ran has two holds, and the sample may show either.
        assertThat(workload.holdsBetween(
                        seen.at() - seen.duration(),
                        seen.at() + seen.duration(),
                        seen.hold().at("/holder/session").asText(),
                        seen.hold().get("key").asText()))
                .anyMatch(truth -> seen.lower() <= Math.max(0, truth.greatestAge(seen.at()))
                        && seen.upper() >= truth.leastAge(seen.at()));
    }
}
