package advisorylock.scenario;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Commands.listenOn;
import static advisorylock.scenario.Watch.config;
import static advisorylock.scenario.Watch.watch;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Http;
import advisorylock.harness.Launchers;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** {@code locks}, {@code history} and {@code suggest}, and the daemon that they ask. */
@Execution(ExecutionMode.CONCURRENT)
class CommandsIT {
    private static final String RULES = "locks = [{ name = nightly, key = \"42\", max-hold = 1s }]";

    @Test
    void commandsAskTheDaemonWithItsTokenAndTls() throws IOException {
        CertificateAuthority ca = new CertificateAuthority();
        CertificateAuthority.Identity service = ca.issue("locks.example");
        String web =
                """
                web.tls { cert-file = "%s", key-file = "%s", client-ca-file = "%s" }
                web.bearer-token-file = "%s"
                """.formatted(service.certFile(), service.keyFile(), ca.caFile(), Scratch.file("token", "planted\n"));
        try (Server server = Launchers.first(POSTGRESQL).shared();
                Exporter exporter = Exporter.start(config(server, RULES, web))) {
            Session leak = server.session("borrower").lock("42").keepBusy();
            Wait.patiently().until(() -> !exporter.logLines("event=overdue").isEmpty());

            Path loaded = Scratch.path("classes");
            exporter.command().env("JAVA_OPTS", "-Xlog:class+load:file=" + loaded);
            assertThat(Commands.run(exporter, "locks").orFail().stdout())
                    .startsWith("From the exporter at https://127.0.0.1:" + exporter.port() + ".\n")
                    .containsPattern("nightly +42 in app .* OVERDUE +" + leak.id() + " +reused +shared connection")
                    .doesNotContainPattern("(Holder|nightly).*borrower")
                    .contains("may be innocent", "pg_terminate_backend");
            assertThat(Files.readString(loaded))
                    .contains("LocksOutput")
                    .doesNotContain("org.postgresql", "com.mysql", "com.zaxxer", "io.prometheus");

            leak.terminate();
            Wait.patiently().until(() -> !exporter.logLines("event=ended").isEmpty());
            assertThat(Commands.run(exporter, "history", "--lock=nightly")
                            .orFail()
                            .stdout())
                    .containsSubsequence("nightly, key 42 in app", "Held for", "OVERDUE", "session " + leak.id());
            JsonNode ended = Http.json(Commands.run(exporter, "history", "--json", "--cluster=db")
                            .orFail()
                            .stdout())
                    .at("/holds/0/holder");
            assertThat(List.of(ended.get("blocked_by"), ended.get("blocked_age_seconds")))
                    .allMatch(JsonNode::isNull);
            assertThat(Commands.run(exporter, "history", "--lock=other")
                            .orFail()
                            .stdout())
                    .contains("Nothing in the history matches");
            assertThat(Commands.run(exporter, "suggest").orFail().stdout()).startsWith("#");

            Result refused = Commands.run(exporter, "history", "--token-file=" + Scratch.file("token", "planted-2"));
            assertThat(refused.exitCode()).isOne();
            assertThat(refused.output()).contains("401").doesNotContain("planted");
        }
    }

    @Test
    void locksSamplesOnceUnlessADaemonWatchesTheSameMembers() {
        try (Server server = Launchers.first(POSTGRESQL).shared();
                Exporter exporter = watch(server, RULES)) {
            server.session("cron").lock("42");
            exporter.afterSamples(1);
            String url = "http://127.0.0.1:" + exporter.port();

            assertThat(ExporterCommand.withoutConfig()
                            .run("locks", "--url=" + url + "/")
                            .orFail()
                            .stdout())
                    .startsWith("From the exporter")
                    .contains("cron");
            Result misspelt = Commands.run(exporter, "locks", "--cluster=bd");
            assertThat(misspelt.exitCode()).isEqualTo(2);
            assertThat(misspelt.stderr()).contains("watched: db.");

            String otherMember = Configs.url(POSTGRESQL, "localhost:" + server.port());
            assertThat(ExporterCommand.withConfig(Configs.fast(Configs.cluster("db", otherMember)))
                            .run("locks", listenOn(exporter.port()))
                            .orFail()
                            .stdout())
                    .startsWith("Sampled the databases once. The exporter at " + url + " watches other databases.\n")
                    .contains("cron");

            exporter.stop();
            Result json = Commands.run(exporter, "locks", "--json").orFail();
            assertThat(json.stderr()).isEqualTo("Sampled the databases once. No exporter answers at " + url + ".\n");
            assertThat(Http.json(json.stdout()).at("/locks/0/lock").asText()).isEqualTo("nightly");
            for (String command : List.of("history", "suggest")) {
                Result alone = Commands.run(exporter, command);
                assertThat(alone.exitCode()).isOne();
                assertThat(alone.stdout()).isEmpty();
                assertThat(alone.stderr()).startsWith("No exporter answers at " + url);
            }
        }
    }

    @Test
    void answersAndArgumentsAreNotTrusted() throws IOException {
        AtomicReference<String> answer = new AtomicReference<>();
        HttpServer stranger = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        stranger.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(answer.get().getBytes(UTF_8));
            }
        });
        stranger.start();
        try {
            String url = "--url=http://127.0.0.1:" + stranger.getAddress().getPort();
            answer.set("""
                    {"locks": [], "omitted": 0, "members": [], "clusters": [{"db_cluster": "a\\u001b[2J\\nb\u009b",
                     "configured_members": [], "problems": [{"reason": "discovery", "message": "\\r"}]}]}""");
            for (String[] command : new String[][] {{"locks", url}, {"locks", url, "--json"}, {"suggest", url}}) {
                assertThat(ExporterCommand.withoutConfig().run(command).stdout())
                        .contains("a\\u001b[2J\\nb\\u009b")
                        .doesNotContain("\u001b", "\u009b", "\r");
            }

            for (String body : List.of("<html>", "{\"clusters\": [], \"members\": [7]}")) {
                answer.set(body);
                Result confused = ExporterCommand.withoutConfig().run("locks", url);
                assertThat(confused.exitCode()).isOne();
                assertThat(confused.stdout()).isEmpty();
                assertThat(confused.stderr()).contains("is not this exporter");
            }

            Result mistaken = ExporterCommand.withoutConfig().run("locks", url.replace("//", "//app:planted@"));
            assertThat(mistaken.exitCode()).isEqualTo(2);
            assertThat(mistaken.output()).contains("--url takes").doesNotContain("planted");
        } finally {
            stranger.stop(0);
        }
    }
}
