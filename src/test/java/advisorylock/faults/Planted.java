package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Server;
import advisorylock.harness.Session;

/** Secrets that must never show. Every password and token in these tests ends in {@code -secret}. */
final class Planted {
    private static final String LITERAL = "planted-literal";

    private Planted() {}

    /** An exporter that logs all that it can. */
    static ExporterCommand command(String config, String... javaOptions) {
        return ExporterCommand.withConfig(config)
                .flags("--log.level=debug")
                .env("JAVA_OPTS", String.join(" ", javaOptions));
    }

    /** Holds the key in a session whose latest statement has the literal. */
    static Session holder(Server server, String key) {
        return server.session("holder").lock(key).execute("SELECT '" + LITERAL + "' /* " + LITERAL + " */");
    }

    static void assertHidden(Exporter exporter) {
        assertHidden(exporter.get("/metrics").body() + exporter.api("") + exporter.log());
    }

    static void assertHidden(String output) {
        assertThat(output.lines())
                .noneMatch(line -> line.contains("-secret") || line.contains(LITERAL))
                .noneMatch(line -> line.contains("internal error"));
    }
}
