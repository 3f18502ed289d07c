package advisorylock.metrics;

import java.time.Instant;

/** What the exporter reports about itself. */
public record ExporterStatus(
        String version, boolean lastReloadSuccessful, Instant loadedAt, boolean lastSaveSuccessful) {}
