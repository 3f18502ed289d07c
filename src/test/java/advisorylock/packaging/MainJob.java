package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Server;
import com.fasterxml.jackson.databind.JsonNode;

/** What every form of installation has to do. */
final class MainJob {
    private MainJob() {}

    /** Stages a lock with a waiter on the server, which must be the only member, and sees them through each outlet. */
    static void assertDoneBy(ExporterCommand command, Server server) {
        server.session("billing").lock("42");
        server.session("deploy").waitFor("42");

        try (Exporter exporter = command.start()) {
            exporter.await(scrape -> {
                assertThat(scrape.problems()).isEmpty();
                assertThat(scrape.value("waiters", "lock", "unnamed")).isOne();
                assertThat(scrape.value("key_held_age_seconds", "key", "42")).isPositive();
            });
            JsonNode answer = exporter.api("");
            assertThat(answer.at("/locks/0/key").asText())
                    .as("%s%n%s", answer, exporter.log())
                    .isEqualTo("42");
            String protobuf = "application/vnd.google.protobuf";
            assertThat(exporter.get(
                                    "/metrics",
                                    "Accept",
                                    protobuf + ";proto=io.prometheus.client.MetricFamily;encoding=delimited")
                            .headers()
                            .firstValue("Content-Type"))
                    .hasValueSatisfying(type -> assertThat(type).startsWith(protobuf));

            assertThat(exporter.process().info().command())
                    .as("the process that gets the signals")
                    .hasValueSatisfying(program -> assertThat(program).endsWith("/java"));
            assertThat(exporter.stop()).isZero();
            assertThat(exporter.log().lines())
                    .as("a log without the JVM's own warnings")
                    .allMatch(line -> line.startsWith("time="));
        }
    }
}
