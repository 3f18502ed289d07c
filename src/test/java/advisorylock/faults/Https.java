package advisorylock.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.config.TlsFiles;
import advisorylock.harness.CertificateAuthority.Identity;
import advisorylock.harness.Exporter;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;

/** A client of the web port that verifies its certificate, and keeps its connection as Prometheus does. */
final class Https {
    private final int port;
    private final SSLContext context;
    private final HttpClient client;

    /** The identity is null for a client without a certificate. */
    Https(Exporter exporter, Path caFile, Identity identity) {
        TlsFiles files = identity == null
                ? new TlsFiles(caFile, null, null)
                : new TlsFiles(caFile, identity.certFile(), identity.keyFile());
        port = exporter.port();
        context = files.context(files.trustManagers());
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(context)
                .build();
    }

    /** A whole configuration without clusters. Further settings go into {@code web}. */
    static String config(Identity server, String... settings) {
        return """
                clusters = []
                web {
                  tls { cert-file = "%s", key-file = "%s" }
                  %s
                }
                """.formatted(server.certFile(), server.keyFile(), String.join("\n", settings));
    }

    CompletableFuture<HttpResponse<String>> send(String path, String token) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + path))
                .timeout(Wait.LIMIT);
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    int status(String path, String token) {
        return send(path, token).join().statusCode();
    }

    void awaitStatus(String path, String token, int expected) {
        Wait.patiently().ignoreExceptions().until(() -> status(path, token) == expected);
    }

    /** Sends these bytes on a new connection, and reads nothing. */
    Socket stall(String request) {
        return Unchecked.get(() -> {
            Socket socket = context.getSocketFactory().createSocket();
            socket.setReceiveBufferSize(1024);
            socket.setSoTimeout((int) Wait.LIMIT.toMillis());
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return socket;
        });
    }
}
