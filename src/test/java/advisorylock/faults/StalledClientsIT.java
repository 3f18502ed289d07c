package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launchers;
import advisorylock.harness.Server;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Clients that are slow, stuck or many, on a web port with TLS and little memory. */
@Execution(ExecutionMode.CONCURRENT)
class StalledClientsIT {
    private final CertificateAuthority ca = new CertificateAuthority();
    private final String web = Https.config(ca.issue("127.0.0.1"));
    private final List<Socket> stalled = new ArrayList<>();

    @AfterEach
    void hangUp() {
        stalled.forEach(socket -> Unchecked.run(socket::close));
    }

    @Test
    void unfinishedRequestsAndAHundredScrapersDoNotStopTheProbes() throws IOException {
        // With the default of 5 s, a server that was blocked would pass by dropping them all.
        try (Exporter exporter = Planted.command(
                        web, "-Xmx96m", "-Dsun.net.httpserver.maxReqTime=600", "-Dsun.net.httpserver.maxRspTime=600")
                .start()) {
            Https client = new Https(exporter, ca.caFile(), null);
            client.awaitStatus("/-/healthy", "", 200);
            for (int i = 0; i < 30; i++) {
                stalled.add(client.stall("GET /metrics HTTP/1.1\r\nHost: "));
                stalled.add(client.stall("POST /metrics HTTP/1.1\r\nContent-Length: 100\r\n\r\n"));
                stalled.add(halfAHandshake(exporter));
            }
            List<CompletableFuture<HttpResponse<String>>> scrapes = Stream.generate(() -> client.send("/metrics", ""))
                    .limit(100)
                    .toList();
            assertThat(client.status("/-/healthy", "")).isEqualTo(200);
            assertThat(scrapes).allMatch(scrape -> scrape.join().body().contains("exporter_build_info"));
            assertThat(exporter.stop()).isZero();
        }
    }

    @Test
    void unfinishedRequestIsDropped() throws IOException {
        try (Exporter exporter = Planted.command(web).start()) {
            Https client = new Https(exporter, ca.caFile(), null);
            client.awaitStatus("/-/healthy", "", 200);
            stalled.add(halfAHandshake(exporter));
            stalled.add(client.stall("GET /metrics HTTP/1.1\r\nHost: "));
            for (Socket socket : stalled) {
                // At most a TLS alert comes before the end.
                assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThan(100);
            }
        }
    }

    @Test
    void clientsThatStopReadingLargeAnswersNeitherFillTheHeapNorWedgeThePort() {
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared()) {
            // Each listing repeats the holder's statement, and so outgrows the kernel's buffers.
            server.session("leak")
                    .lockRange(1, 10_000)
                    .execute("SELECT 1 AS " + "a".repeat(60) + (", 1 AS " + "b".repeat(60)).repeat(5));
            String config =
                    web.replace("clusters = []", "") + Configs.fast(server.cluster("db")) + "sampling.interval = 5s";
            try (Exporter exporter = Planted.command(config, "-Xmx96m", "-Dsun.net.httpserver.maxRspTime=6")
                    .start()) {
                Https client = new Https(exporter, ca.caFile(), null);
                Wait.patiently()
                        .ignoreExceptions()
                        .until(() ->
                                client.send("/api/v1/locks", "").join().body().contains("leak"));
                // On a busy machine the first clients may run out of time before their answers are built, so more
                // follow.
                Wait.patiently().ignoreExceptions().until(() -> {
                    for (int i = 0; i < 30; i++) {
                        stalled.add(client.stall("GET /api/v1/locks?limit=10000 HTTP/1.1\r\n\r\n"));
                    }
                    return client.status("/api/v1/locks", "") == 503;
                });
                assertThat(client.status("/metrics", "")).isEqualTo(200);

                client.awaitStatus("/api/v1/locks", "", 200);
                assertThat(client.status("/-/healthy", "")).isEqualTo(200);
            }
        }
    }

    private static Socket halfAHandshake(Exporter exporter) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), exporter.port());
        socket.setSoTimeout((int) Wait.LIMIT.toMillis());
        socket.getOutputStream().write(new byte[] {22, 3, 1});
        return socket;
    }
}
