package advisorylock.web;

import static java.util.Objects.requireNonNullElse;

import advisorylock.config.Address;
import advisorylock.config.BadValue;
import advisorylock.config.Settings;
import advisorylock.config.TlsFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.TrustManager;

/**
 * Asks another exporter, with this configuration's token and web TLS. It uses no proxy and follows no redirect. Every
 * failure is an {@link IOException} that quotes no secret: a {@link java.net.ConnectException} if nothing listens.
 */
public record ExporterClient(Settings.Web web) {
    /** Reads an answer while it arrives. */
    public interface BodyReader<T> {
        T read(InputStream body) throws IOException;
    }

    /** The server answered, but not with 200. */
    public static final class Refused extends IOException {
        private final int status;

        private Refused(int status) {
            super("it answered with HTTP status " + status
                    + switch (status) {
                        case 401 -> "; web.bearer-token-file must hold its token";
                        case 403 -> "; it requires a client certificate, and does not accept web.tls.cert-file";
                        case 404 -> "; it is an older release, or another program";
                        default -> "";
                    });
            this.status = status;
        }

        public int status() {
            return status;
        }
    }

    /** Where a daemon with this configuration listens on this machine. */
    public URI localUrl() {
        Address listen = web.listenAddress();
        String host = listen.host().matches("[0.:]*") ? "127.0.0.1" : listen.host();
        return URI.create((web.tls() == null ? "http://" : "https://") + new Address(host, listen.port()));
    }

    /** The path starts with a slash, and may have an encoded query. The timeout covers the whole call. */
    public <T> T get(URI exporter, String path, Duration timeout, BodyReader<T> reader) throws IOException {
        return get(exporter, hostOf(exporter), path, timeout, reader);
    }

    /** Connects to one of the addresses of the URL's host. */
    public <T> T get(URI exporter, String address, String path, Duration timeout, BodyReader<T> reader)
            throws IOException {
        // A socket's timeout covers neither a look-up nor an answer that trickles, so the caller waits for a thread.
        FutureTask<T> answer = new FutureTask<>(() -> ask(exporter, address, path, timeout, reader));
        Thread thread = new Thread(answer, "exporter-client");
        thread.setDaemon(true);
        thread.start();
        try {
            return answer.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new SocketTimeoutException("it did not answer in time");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the request was interrupted");
        } catch (ExecutionException e) {
            Throwable cause = e.getCause();
            // The message of any other exception could quote the token.
            throw cause instanceof IOException failure
                    ? failure
                    : new IOException(cause instanceof BadValue ? cause.getMessage() : "the request failed", cause);
        }
    }

    private <T> T ask(URI exporter, String address, String path, Duration timeout, BodyReader<T> reader)
            throws IOException {
        boolean secure = "https".equals(exporter.getScheme());
        int port = exporter.getPort() >= 0 ? exporter.getPort() : secure ? 443 : 80;
        String prefix = requireNonNullElse(exporter.getRawPath(), "").replaceFirst("/$", "");
        URI url = URI.create((secure ? "https://" : "http://") + new Address(address, port) + prefix + path);
        HttpURLConnection request = (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
        request.setInstanceFollowRedirects(false);
        request.setConnectTimeout((int) timeout.toMillis() + 1);
        request.setReadTimeout((int) timeout.toMillis() + 1);
        request.setRequestProperty("Connection", "close");
        if (request instanceof HttpsURLConnection https) {
            TrustManager[] trust = {new ExporterTrust(web.tls(), hostOf(exporter))};
            https.setSSLSocketFactory(requireNonNullElse(web.tls(), new TlsFiles(null, null, null))
                    .context(trust)
                    .getSocketFactory());
            // ExporterTrust has checked the name during the handshake.
            https.setHostnameVerifier((host, session) -> true);
        } else if (web.tls() != null && web.bearerToken() != null) {
            throw new IOException("web.tls is set, so the token is not sent without TLS; use an https:// URL");
        }
        if (web.bearerToken() != null) {
            request.setRequestProperty(
                    "Authorization", "Bearer " + web.bearerToken().revealToken());
        }
        try {
            if (request.getResponseCode() != HttpURLConnection.HTTP_OK) {
                throw new Refused(request.getResponseCode());
            }
            return reader.read(request.getInputStream());
        } finally {
            request.disconnect();
        }
    }

    private static String hostOf(URI url) {
        return requireNonNullElse(url.getHost(), "").replaceAll("[\\[\\]]", "");
    }
}
