package advisorylock.daemon;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.config.Settings;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.source.MemberSampler;
import advisorylock.source.SampleFailure;
import advisorylock.source.SystemClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** One look at every member, side by side, for the commands. */
public record OneShotSample(Report report, List<Visit> visits) {
    private static final int MEMBERS_AT_ONCE = 256;

    /**
     * How one member answered.
     *
     * @param server also present for a member that is blind
     */
    public record Visit(MemberReport report, Optional<Server> server, String transport) {}

    public static OneShotSample of(Settings settings) {
        Threads threads = new Threads();
        Semaphore slots = new Semaphore(MEMBERS_AT_ONCE);
        List<CompletableFuture<Visit>> started = new ArrayList<>();
        long startedAt = SystemClock.INSTANCE.nowNanos();
        for (Settings.Cluster cluster : settings.clusters()) {
            for (Endpoint endpoint : cluster.members()) {
                slots.acquireUninterruptibly();
                CompletableFuture<Visit> visit = CompletableFuture.supplyAsync(
                        () -> visit(settings, cluster, endpoint, threads), threads.workers());
                started.add(visit.whenComplete((result, fault) -> slots.release()));
            }
        }
        List<Visit> visits = started.stream().map(CompletableFuture::join).toList();
        // However long the slowest member took, no sample counts as too old.
        return new OneShotSample(Report.of(visits.stream().map(Visit::report).toList(), startedAt), visits);
    }

    private static Visit visit(Settings settings, Settings.Cluster cluster, Endpoint endpoint, Threads threads) {
        MemberReport report = MemberReport.initial(cluster.name(), endpoint.name(), cluster.rules());
        MemberSampler source = threads.newSource(endpoint);
        try {
            Sample sample = source.sample(new SampleRequest(
                    settings.sampling().timeout(), settings.sampling().maxLocks(), cluster.rules(), true, List.of()));
            report = report.next(report.state().afterSample(sample, Instant.now(), event -> {}), settings);
            return new Visit(report, report.server(), source.transport());
        } catch (SampleFailure failure) {
            report = report.next(
                    report.state().afterFailure(failure.problems(), 0, List.of(), 0, event -> {}), settings);
            return new Visit(report, failure.server(), source.transport());
        } finally {
            source.close();
        }
    }

    public boolean hasProblems() {
        return visits.stream().anyMatch(visit -> !visit.report.problems().isEmpty());
    }
}
