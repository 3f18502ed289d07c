package advisorylock.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.config.Address;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.SettingsLoader;
import advisorylock.harness.Http;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The whole daemon inside the test's process, with members that never answer. */
class DaemonTest {
    private final int port = Scratch.freePort();
    private final Path state = Scratch.path("state");
    private final Path config = Scratch.path("exporter.conf");

    @AutoClose
    private final CapturedLog log = new CapturedLog();

    @Test
    void closingHangsUpOnAFrozenMemberSavesTheStateAndLeavesNoThread() throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (ServerSocket frozen = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Socket login;
            try (Daemon daemon = start("sampling.timeout = 10m\n" + cluster("db", frozen.getLocalPort()))) {
                login = frozen.accept();
                assertThat(daemon.address().port()).isEqualTo(port);
                assertThat(scrape().value("member_up")).isZero();
            }
            try (login) {
                login.setSoTimeout((int) Wait.LIMIT.toMillis());
                Wait.patiently().until(() -> hasEnded(login));
            }
        }
        Wait.patiently().until(() -> !Http.accepts(port) && Files.exists(state.resolve("state.json")));
        Wait.patiently()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !before.contains(thread))
                        .noneMatch(thread -> thread.getName().matches("(timer|worker|sampler|web|files|saver)-\\d+")));
        assertThat(log.lines("cannot be sampled")).isEmpty();
    }

    @Test
    void aReloadReplacesTheClustersAndAPortInUseIsAClearError() throws Exception {
        int deadPort = Scratch.freePort();
        try (Daemon daemon = start(cluster("old", deadPort))) {
            Files.writeString(config, cluster("new", deadPort));
            daemon.reload();
            assertThat(scrape().one("member_up").label("db_cluster")).isEqualTo("new");
            Wait.patiently().until(() -> scrape().problems().equals(List.of("connect")));
            assertThatThrownBy(() -> start("clusters = []"))
                    .isInstanceOfSatisfying(
                            InvalidConfiguration.class,
                            e -> assertThat(e.errors().get(0)).startsWith("cannot listen on"));
        }
    }

    @Test
    @SuppressWarnings("try") // the daemon is reached through its port
    void scrapesAreNegotiatedAndEachRouteAnswers() throws Exception {
        try (Daemon daemon = start("clusters = []")) {
            assertThat(Http.body(port, "/metrics"))
                    .contains("process_cpu_seconds_total", "jvm_memory_used_bytes")
                    .doesNotContain("jvm_memory_pool");
            assertThat(Http.get(port, "/metrics", "Accept", "application/openmetrics-text")
                            .body())
                    .endsWith("# EOF\n");
            assertThat(Http.get(port, "/metrics", "Accept-Encoding", "gzip")
                            .headers()
                            .firstValue("Content-Encoding"))
                    .contains("gzip");
            assertThat(Http.body(port, "/metrics?name%5B%5D=advisory_lock_exporter_build_info")
                            .lines())
                    .isNotEmpty()
                    .allMatch(line -> line.contains("exporter_build"));
            assertThat(Http.json(Http.body(port, "/api/v1/history?limit=5")).get("holds"))
                    .isEmpty();
            assertThat(Http.get(port, "/api/v1/history?limit=x").statusCode()).isEqualTo(400);
            assertThat(Http.json(Http.body(port, "/api/v1/state"))
                            .get("version")
                            .asInt())
                    .isOne();
            HttpResponse<String> rules = Http.get(port, "/api/v1/suggest");
            assertThat(rules.headers().firstValue("Content-Type")).contains("text/plain; charset=utf-8");
            assertThat(rules.body()).startsWith("#");
        }
    }

    private static boolean hasEnded(Socket socket) throws IOException {
        try {
            return socket.getInputStream().read(new byte[1024]) < 0;
        } catch (SocketException reset) {
            return true;
        }
    }

    private Daemon start(String text) throws IOException, InvalidConfiguration {
        Files.writeString(config, text);
        Daemon daemon = new Daemon(new SettingsLoader(config, Map.of(), new Address("127.0.0.1", port)), "test", state);
        daemon.start();
        return daemon;
    }

    private Scrape scrape() {
        return Scrape.parse(Http.body(port, "/metrics"));
    }

    private static String cluster(String name, int port) {
        return "clusters = [{ name = %s, url = \"postgres://u@127.0.0.1:%d\" }]".formatted(name, port);
    }
}
