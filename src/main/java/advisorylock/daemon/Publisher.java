package advisorylock.daemon;

import advisorylock.metrics.ExporterStatus;
import advisorylock.report.Report;
import advisorylock.report.TrackerState;
import advisorylock.source.SystemClock;
import advisorylock.track.EndedHold;
import advisorylock.web.Content;
import advisorylock.web.Exposition;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the report that requests are answered from. While a scraper is about, each round of samples is encoded once,
 * in the background, so that a scrape only copies bytes.
 */
final class Publisher implements Content {
    private static final long NONE = Long.MAX_VALUE;

    /** How far an answer may be behind the latest finished sample. */
    private static final long MAX_LAG = TimeUnit.MILLISECONDS.toNanos(950);

    /** A round of samples is over when every member has reported, or else at the first lull after this long. */
    private static final long LONGEST_ROUND = TimeUnit.MILLISECONDS.toNanos(600);

    private static final long LULL = TimeUnit.MILLISECONDS.toNanos(100);

    /** Keeps the process's own metrics current under a long sampling interval. */
    private static final long MAX_AGE = TimeUnit.SECONDS.toNanos(15);

    private static final long SCRAPER_GONE = TimeUnit.MINUTES.toNanos(3);

    private final Fleet members;
    private final Supplier<ExporterStatus> status;
    private final Exposition exposition;
    private final Threads threads;
    private final Map<Exposition.Format, Long> lastAskedFor = new ConcurrentHashMap<>();
    private final AtomicInteger changes = new AtomicInteger();

    /** When the first change happened that the newest page, finished or not, may lack. */
    private final AtomicLong firstChange = new AtomicLong(NONE);

    private volatile long lastChange;
    private volatile @Nullable Page page;

    private final class Page {
        final Report report;
        final int memberCount;
        final AtomicLong expiresAt;
        final Map<Exposition.Format, byte[]> encodings = new ConcurrentHashMap<>();
        private @Nullable MetricSnapshots metrics;

        Page(long now) {
            report = members.report();
            memberCount = report.members().size();
            expiresAt = new AtomicLong(now + MAX_LAG);
        }

        synchronized MetricSnapshots metrics() {
            if (metrics == null) {
                metrics = exposition.collect(report, status.get());
            }
            return metrics;
        }

        byte[] encoded(Exposition.Format format) {
            return encodings.computeIfAbsent(format, wanted -> Exposition.encode(metrics(), wanted));
        }

        void expireBy(long moment) {
            expiresAt.accumulateAndGet(moment, Math::min);
        }
    }

    Publisher(Fleet members, Supplier<ExporterStatus> status, Exposition exposition, Threads threads) {
        this.members = members;
        this.status = status;
        this.exposition = exposition;
        this.threads = threads;
    }

    /** A sample has finished, or the configuration has changed. */
    void changed() {
        long now = SystemClock.INSTANCE.nowNanos();
        lastChange = now;
        int count = changes.incrementAndGet();
        boolean opensRound = firstChange.compareAndSet(NONE, now);
        lastAskedFor.values().removeIf(at -> now - at > SCRAPER_GONE);
        boolean scraped = !lastAskedFor.isEmpty();
        Page shown = page;
        if (shown == null) {
            return;
        }
        shown.expireBy(scraped ? now + MAX_LAG : now);
        long round = firstChange.get();
        if (scraped && count == shown.memberCount) {
            refresh(round);
        } else if (scraped && opensRound) {
            threads.later(LONGEST_ROUND, () -> refreshOnceOver(round));
        }
    }

    /** Encoding a large fleet several times in each round would take quadratic time, so there a scrape does it. */
    private void refreshOnceOver(long round) {
        if (firstChange.get() == round && SystemClock.INSTANCE.nowNanos() - lastChange < LULL) {
            threads.later(LULL, () -> refreshOnceOver(round));
        } else {
            refresh(round);
        }
    }

    private synchronized void refresh(long round) {
        if (round != NONE && firstChange.get() == round) {
            turnPage(lastAskedFor.keySet());
        }
    }

    private Page turnPage(Set<Exposition.Format> formats) {
        changes.set(0);
        firstChange.set(NONE);
        Page next = new Page(SystemClock.INSTANCE.nowNanos());
        formats.forEach(next::encoded);
        page = next;
        long changedMeanwhile = firstChange.get();
        if (changedMeanwhile != NONE) {
            next.expireBy(changedMeanwhile + (formats.isEmpty() ? 0 : MAX_LAG));
        }
        return next;
    }

    private Page current() {
        long askedAt = SystemClock.INSTANCE.nowNanos();
        Page shown = page;
        if (shown != null && askedAt < shown.expiresAt.get()) {
            return shown;
        }
        synchronized (this) {
            shown = page;
            return shown != null && askedAt < shown.expiresAt.get() ? shown : turnPage(Set.of());
        }
    }

    @Override
    public List<EndedHold> history(String cluster, String lock, int limit) {
        return members.tracker().history(cluster, lock, limit);
    }

    @Override
    public String suggestedRules() {
        return members.tracker().suggestRules(SystemClock.INSTANCE.nowNanos());
    }

    @Override
    public TrackerState state() {
        return members.tracker().save();
    }

    @Override
    public Report report() {
        return current().report;
    }

    @Override
    public MetricSnapshots metrics() {
        return current().metrics();
    }

    @Override
    public byte[] scrape(Exposition.Format format) {
        lastAskedFor.put(format, SystemClock.INSTANCE.nowNanos());
        return current().encoded(format);
    }
}
