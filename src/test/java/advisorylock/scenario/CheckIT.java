package advisorylock.scenario;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.config;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.Result;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code check} prints is enough to repair a member. */
class CheckIT {
    @Scenario
    void pastingTheRemedyOnceMakesANewcomersServerHealthy(Launcher launcher) {
        try (Server server = launcher.startAsShipped()) {
            server.createUser(new Account("newcomer", Account.MONITOR.password()));

            assertPastingHeals(server, Configs.fast(server.cluster("db", "user = newcomer")));
        }
    }

    @Scenario({MYSQL, MARIADB})
    void pastingTheRemedyTurnsInstrumentsBackOnForGood(Launcher launcher) {
        try (Server server = launcher.start(
                "performance_schema_instrument=wait/lock/metadata/sql/mdl=OFF",
                "performance_schema_consumer_events_statements_current=OFF",
                "performance_schema_consumer_events_statements_history=OFF")) {
            ExporterCommand exporter = ExporterCommand.withConfig(config(server));
            Remedy remedy = Remedy.printedBy(exporter.run("check"));

            remedy.runSql(server);
            exporter.run("check").orFail();

            remedy.restartWithOptions(server);
            exporter.run("check").orFail();
        }
    }

    @Test
    void configurationThatWatchesNothingOrLacksAFileFails() {
        Result empty = ExporterCommand.withConfig("clusters = []")
                .env("DATA_SOURCE_NAME", "postgresql://app:planted@127.0.0.1:" + Scratch.freePort())
                .run("check");
        assertThat(empty.exitCode()).isEqualTo(2);
        assertThat(empty.output())
                .contains("no database to check", "DATA_SOURCE_NAME is set")
                .doesNotContain("planted");

        Path missing = Scratch.path("missing");
        ExporterCommand lacksUrl =
                ExporterCommand.withConfig("clusters = [{ name = db, url-file = \"" + missing + "\" }]");
        Result offline = lacksUrl.run("check", "--offline");
        assertThat(offline.exitCode()).isEqualTo(2);
        assertThat(offline.stderr()).contains(missing.toString(), "1 file that cannot be read");
        assertClusterProblem(lacksUrl, "auth");
    }

    @Test
    void clusterWithoutItsPrimaryFailsAndAnUnlistedReplicaIsOnlyRemarkedOn() {
        try (Server primary = Launchers.first(POSTGRESQL).start();
                Server standby = primary.standby()) {
            assertClusterProblem(ExporterCommand.withConfig(config(standby)), "no_primary");

            Wait.patiently().until(() -> "streaming".equals(primary.query("SELECT state FROM pg_stat_replication")));
            assertThat(ExporterCommand.withConfig(config(primary))
                            .run("check")
                            .orFail()
                            .stdout())
                    .containsPattern("Note: .*(replica|standby)");
        }
    }

    @Test
    void membersAreFoundByDnsAndAFailingLookUpFails() {
        try (Server server = Launchers.first(POSTGRESQL).shared()) {
            String url = Configs.url(POSTGRESQL, "db.test:" + server.port());
            ExporterCommand exporter = ExporterCommand.withConfig(
                    Configs.fast(Configs.cluster("db", url, "discovery = dns", "tls.mode = disable")));

            exporter.env("JAVA_OPTS", "-Djdk.net.hosts.file=" + Scratch.file("hosts", "127.0.0.1 db.test"));
            assertThat(exporter.run("check").orFail().stdout()).contains("db " + server.member() + ": OK");
            try (Exporter daemon = exporter.start()) {
                Watch.awaitUp(daemon);
                assertThat(Commands.run(daemon, "locks").orFail().stdout()).startsWith("From the exporter");
            }

            exporter.env("JAVA_OPTS", "-Djdk.net.hosts.file=" + Scratch.file("hosts", ""));
            assertClusterProblem(exporter, "discovery");
        }
    }

    @Test
    void memberWithMoreThanItsFirstShareOfMemoryIsSampledAgain() {
        try (Server large = Launchers.first(MARIADB, MYSQL).start();
                Server small = Launchers.first(POSTGRESQL).shared()) {
            // In this heap a member is first allowed under 40,000 of MySQL's locks, though there is room for more.
            for (int i = 0; i < 24; i++) {
                large.session("bulk").lockRange(i * 2_000L, 2_000);
            }

            Result check = ExporterCommand.withConfig(Configs.fast(large.cluster("large"), small.cluster("small")))
                    .env("JAVA_OPTS", "-Xmx64m")
                    .run("check");

            assertThat(check.orFail().stdout()).contains("Sees 48000 holds");
        }
    }

    private static void assertClusterProblem(ExporterCommand exporter, String reason) {
        for (Result result : List.of(exporter.run("check"), exporter.run("locks", "--direct"))) {
            assertThat(result.exitCode()).as(result.output()).isOne();
            assertThat(result.stdout())
                    .contains("(" + reason + ")")
                    .doesNotContain("No member has", "No locks are held");
        }
    }

    private static void assertPastingHeals(Server server, String config) {
        ExporterCommand exporter = ExporterCommand.withConfig(config);
        Remedy remedy = Remedy.printedBy(exporter.run("check"));

        remedy.runSql(server);
        remedy.restartWithOptions(server);

        assertThat(exporter.run("check").orFail().stdout())
                .contains(server.member(), server.version())
                .containsIgnoringCase("primary")
                .contains("TLS")
                .doesNotContain("GRANT", Account.MONITOR.password());
        Session holder = server.session("cron");
        Truth truth = Truth.of(() -> holder.lock("42"));
        try (Exporter daemon = watch(config)) {
            Scrape healed = daemon.afterSamples(2);
            assertThat(healed.problems()).isEmpty();
            truth.assertProven(healed, "unnamed");
        }
    }

    /** The indented lines that a person would copy. */
    private record Remedy(List<String> statements, List<String> options) {
        static Remedy printedBy(Result check) {
            assertThat(check.exitCode()).as(check.output()).isOne();
            List<String> lines = check.stdout()
                    .lines()
                    .filter(line -> line.startsWith(" "))
                    .map(String::strip)
                    .toList();
            return new Remedy(
                    lines.stream().filter(line -> line.endsWith(";")).toList(),
                    lines.stream()
                            .dropWhile(line -> !line.equals("[mysqld]"))
                            .filter(line -> line.matches("[\\w-]+ ?=.*"))
                            // An option file drops these spaces and quotes; a command line would keep them.
                            .map(line -> line.replaceFirst(" ?= ?", "=").replaceAll("['\"]", ""))
                            .toList());
        }

        void runSql(Server server) {
            statements.forEach(server::execute);
        }

        void restartWithOptions(Server server) {
            if (!options.isEmpty()) {
                server.restart(options.toArray(String[]::new));
            }
        }
    }
}
