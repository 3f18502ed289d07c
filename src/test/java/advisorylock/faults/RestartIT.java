package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.CertificateAuthority.Identity;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.OnServers;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What outlives the exporter's process. The holders are busy, so only its memory can tell their age. */
@Execution(ExecutionMode.CONCURRENT)
class RestartIT {
    private static final String SAVED = "exporter_storage_last_save_successful";
    private static final String NO_DISK = "--storage.path=" + Scratch.file("not-a-directory", "");

    private final int firstPort = Scratch.freePort();
    private final int secondPort = Scratch.freePort();

    @OnServers
    void twoReplicasWithoutADiskAreReplacedInTurnAndKeepTheAge(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Planted.holder(server, "job").keepBusy();
            ExporterCommand replica = Planted.command(Configs.fast(server.cluster("db")) + peers("http://127.0.0.1"))
                    .flags(NO_DISK);
            replaceInTurn(replica, replica, Exporter::scrape);
        }
    }

    @Test
    void theyAlsoDoWithATokenClientCertificatesAndAServerCertificateThatWasJustRenewed() {
        CertificateAuthority serverCa = new CertificateAuthority();
        CertificateAuthority clientCa = new CertificateAuthority();
        Identity prometheus = clientCa.issue("prometheus");
        // Nothing listens at the first address.
        Path hosts = Scratch.file("hosts", "127.0.0.2 locks-peers\n127.0.0.1 locks-peers");
        String web = """
                web.bearer-token-file = "%s"
                web.tls.client-ca-file = "%s"
                """.formatted(Scratch.file("token", "peer-secret"), clientCa.caFile());
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared()) {
            Planted.holder(server, "job").keepBusy();
            Function<Identity, ExporterCommand> replica = identity -> Planted.command(
                            Configs.fast(server.cluster("db"))
                                    + peers("https://locks-peers")
                                    + web
                                    + mounted(identity, serverCa),
                            "-Djdk.net.hosts.file=" + hosts)
                    .flags(NO_DISK);
            // Neither certificate is for the peers' name. The address in them is for this test's own client.
            replaceInTurn(
                    replica.apply(serverCa.issue("locks.monitoring.svc", "127.0.0.1")),
                    replica.apply(serverCa.issue("locks.monitoring.svc", "127.0.0.1")),
                    exporter -> Scrape.parse(new Https(exporter, serverCa.caFile(), prometheus)
                            .send("/metrics", "peer-secret")
                            .join()
                            .body()));
        }
    }

    @OnServers
    void theFileKeepsTheAgeThroughAKillButNotThroughARestartOfTheServer(Launcher launcher) throws IOException {
        Path state = Scratch.path("state");
        try (Server server = launcher.start();
                Exporter exporter = Planted.command(Configs.fast(server.cluster("db")))
                        .flags("--storage.path=" + state)
                        .start()) {
            Planted.holder(server, "job").keepBusy();
            double since = awaitHeldSince(exporter, Exporter::scrape, 2);
            Path file = state.resolve("state.json");
            Wait.patiently().ignoreExceptions().until(() -> Members.read(file).contains("\"holds\":[{"));
            exporter.process().destroyForcibly();
            exporter.process().onExit().join();
            exporter.start();
            assertSameHold(since, exporter, Exporter::scrape);

            assertThat(exporter.stop()).isZero();
            Planted.assertHidden(Files.readString(file));
            server.restart();
            double retakenAt = System.currentTimeMillis() / 1000.0;
            Planted.holder(server, "job").keepBusy();
            exporter.start();
            assertThat(awaitHeldSince(exporter, Exporter::scrape, 0)).isGreaterThan(retakenAt - 0.1);
            assertThat(exporter.scrape().value("interrupted_holds_total", "lock", "unnamed"))
                    .isOne();
            assertThat(exporter.get("/api/v1/history").body()).contains("\"ended_by\":\"interrupted\"");
        }
    }

    @Test
    void aBadStateAndBadPeersCostALineEachAndNeverTheStart() throws IOException {
        Path state = Scratch.directory("state");
        Path file = Files.writeString(state.resolve("state.json"), "{\"version\":1,\"members\":[{");
        // It accepts connections, as the kernel does for a frozen process.
        try (ServerSocket silent = new ServerSocket(firstPort, 1, InetAddress.getLoopbackAddress());
                Exporter exporter = Planted.command(
                                """
                                clusters = []
                                sampling { interval = 250ms, timeout = 1s }
                                storage { path = "%s", peers = ["http://127.0.0.1:%d", "http://127.0.0.1:%d", "http://unknown.test"] }
                                """.formatted(state, silent.getLocalPort(), secondPort),
                                "-Djdk.net.hosts.file=" + Scratch.file("hosts", ""))
                        .startOn(secondPort)) {
            assertThat(exporter.get("/-/ready").statusCode()).isEqualTo(200);
            assertThat(exporter.logLines("cannot be used", "damaged")).hasSize(1);
            assertThat(exporter.logLines("peer gave no state")).hasSize(3);
            assertThat(exporter.logLines(":" + firstPort, "in time")).hasSize(1);

            exporter.stop();
            Files.writeString(file, "{\"version\":999}");
            exporter.writeConfig("clusters = [], sampling.interval = 250ms, storage.path = \"" + state + "\"");
            exporter.start();
            assertThat(exporter.logLines("cannot be used", "newer release")).hasSize(1);
            assertThat(state.toFile().list((directory, name) -> name.contains("unreadable")))
                    .hasSize(2);
        }
    }

    @Test
    void anUnwritableDirectoryIsSaidOnceAndShownUntilItIsMended() throws IOException {
        Path inTheWay = Scratch.file("in-the-way", "");
        try (Exporter exporter = Planted.command("clusters = [], sampling.interval = 250ms")
                .flags("--storage.path=" + inTheWay)
                .start()) {
            exporter.await(scrape -> assertThat(scrape.value(SAVED)).isZero());
            Files.delete(inTheWay);
            exporter.await(scrape -> assertThat(scrape.value(SAVED)).isOne());
            assertThat(exporter.logLines("cannot be saved", "not a directory")).hasSize(1);
            assertThat(inTheWay.resolve("state.json")).exists();
        }
    }

    /** The first new replica can learn only from an old one, and the second only from the first. */
    private void replaceInTurn(ExporterCommand old, ExporterCommand next, Function<Exporter, Scrape> scraper) {
        try (Exporter oldSecond = old.startOn(secondPort)) {
            double since = awaitHeldSince(oldSecond, scraper, 2);
            try (Exporter newFirst = next.startOn(firstPort)) {
                assertSameHold(since, newFirst, scraper);
                oldSecond.stop();
                try (Exporter newSecond = next.startOn(secondPort)) {
                    assertSameHold(since, newSecond, scraper);
                    Planted.assertHidden(newFirst.log() + newSecond.log());
                }
            }
        }
    }

    private static void assertSameHold(double since, Exporter exporter, Function<Exporter, Scrape> scraper) {
        assertThat(awaitHeldSince(exporter, scraper, 0)).as(exporter.log()).isBetween(since - 1.5, since + 1.5);
    }

    /** When the hold began, in seconds since 1970, by the first scrape in which it has this age. */
    private static double awaitHeldSince(Exporter exporter, Function<Exporter, Scrape> scraper, int ageSeconds) {
        Scrape held = Wait.patiently()
                .until(
                        () -> scraper.apply(exporter),
                        scrape -> scrape.all("holders", "lock", "unnamed").stream()
                                        .anyMatch(holders -> holders.value() == 1)
                                && scrape.value("held_age_seconds", "lock", "unnamed") >= ageSeconds);
        return held.value("sample_last_success_timestamp_seconds") - held.value("held_age_seconds", "lock", "unnamed");
    }

    private String peers(String host) {
        return "storage.peers = [\"%s:%d\", \"%s:%d\"]\n".formatted(host, firstPort, host, secondPort);
    }

    /** As cert-manager lays out its Secret. */
    private static String mounted(Identity identity, CertificateAuthority issuer) {
        Path secret = Scratch.directory("secret");
        Members.replace(secret.resolve("tls.crt"), Members.read(identity.certFile()));
        Members.replace(secret.resolve("ca.crt"), Members.read(issuer.caFile()));
        return "web.tls { cert-file = \"%s\", key-file = \"%s\" }\n"
                .formatted(secret.resolve("tls.crt"), identity.keyFile());
    }
}
