package advisorylock.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.harness.Unchecked;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** Asks as Prometheus does, over a connection that is kept, and times the answer up to its last byte. */
final class Scraper {
    record Answer(double millis, String text) {}

    private Scraper() {}

    static Answer get(int port, String path) {
        return Unchecked.get(() -> {
            HttpURLConnection request = (HttpURLConnection)
                    URI.create("http://127.0.0.1:" + port + path).toURL().openConnection();
            request.setRequestProperty(
                    "Accept", "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5");
            request.setRequestProperty("Accept-Encoding", "gzip");
            request.setReadTimeout(60_000);
            long start = System.nanoTime();
            byte[] body;
            try (InputStream answer = request.getInputStream()) {
                body = answer.readAllBytes();
            }
            double millis = (System.nanoTime() - start) / 1e6;
            if ("gzip".equals(request.getContentEncoding())) {
                body = new GZIPInputStream(new ByteArrayInputStream(body)).readAllBytes();
            }
            return new Answer(millis, new String(body, UTF_8));
        });
    }

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }
}
