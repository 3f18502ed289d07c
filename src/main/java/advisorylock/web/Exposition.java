package advisorylock.web;

import advisorylock.metrics.ExporterStatus;
import advisorylock.metrics.MetricsCollector;
import advisorylock.report.Report;
import io.prometheus.metrics.config.EscapingScheme;
import io.prometheus.metrics.config.PrometheusProperties;
import io.prometheus.metrics.expositionformats.ExpositionFormatWriter;
import io.prometheus.metrics.expositionformats.ExpositionFormats;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Encodes reports, with the process's own metrics, in the formats that scrapers ask for. */
public final class Exposition {

    /** The library has as much again for each memory pool, which costs more to read than a sample. */
    private static final Set<String> JVM_METRICS =
            Set.of("jvm_memory_used_bytes", "jvm_memory_committed_bytes", "jvm_memory_max_bytes");

    /** The library's defaults, and not whatever a prometheus.properties on this machine says. */
    private final PrometheusProperties properties =
            PrometheusProperties.builder().build();

    private final ExpositionFormats formats = ExpositionFormats.init(properties);
    private final PrometheusRegistry process = new PrometheusRegistry();

    /** One way to encode a scrape. */
    public record Format(ExpositionFormatWriter writer, boolean gzip) {}

    public Exposition() {
        ProcessMetrics.builder(properties).register(process);
        JvmMemoryMetrics.builder(properties).register(process);
    }

    Format negotiate(@Nullable String accept, boolean gzip) {
        return new Format(formats.findWriter(accept), gzip);
    }

    public synchronized MetricSnapshots collect(Report report, ExporterStatus status) {
        List<MetricSnapshot> all = new ArrayList<>();
        new MetricsCollector(() -> report, () -> status).collect().forEach(all::add);
        process.scrape(name -> !name.startsWith("jvm_") || JVM_METRICS.contains(name))
                .forEach(all::add);
        return new MetricSnapshots(all);
    }

    public static byte[] encode(MetricSnapshots metrics, Format format) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = format.gzip ? new FastGzip(bytes) : bytes) {
            // Every name is plain ASCII, so no scraper needs any escaped.
            format.writer.write(out, metrics, EscapingScheme.ALLOW_UTF8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** The default level takes three times the CPU to save a little more. */
    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, 8192);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
