package advisorylock.daemon;

import advisorylock.config.Endpoint;
import advisorylock.config.Settings;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.report.FleetTracker;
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
import java.util.function.Function;
import java.util.stream.IntStream;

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
        List<CompletableFuture<Function<MemberReport, Visit>>> started = new ArrayList<>();
        long startedAt = SystemClock.INSTANCE.nowNanos();
        FleetTracker tracker = new FleetTracker(
                settings, Runtime.getRuntime().maxMemory(), startedAt, (cluster, member, events) -> {});
        settings.clusters()
                .forEach(cluster -> tracker.setMembers(
                        cluster.name(),
                        cluster.members().stream().map(Endpoint::name).toList(),
                        startedAt));
        for (Settings.Cluster cluster : settings.clusters()) {
            for (Endpoint endpoint : cluster.members()) {
                slots.acquireUninterruptibly();
                CompletableFuture<Function<MemberReport, Visit>> visit = CompletableFuture.supplyAsync(
                        () -> visit(tracker, cluster.name(), endpoint, threads), threads.workers());
                started.add(visit.whenComplete((result, fault) -> slots.release()));
            }
        }
        started.forEach(CompletableFuture::join);
        // However long the slowest member took, no sample counts as too old.
        Report report = tracker.report(startedAt);
        List<MemberReport> members = report.members();
        return new OneShotSample(
                report,
                IntStream.range(0, members.size())
                        .mapToObj(i -> started.get(i).join().apply(members.get(i)))
                        .toList());
    }

    private static Function<MemberReport, Visit> visit(
            FleetTracker tracker, String cluster, Endpoint endpoint, Threads threads) {
        MemberSampler source = threads.newSource(endpoint);
        try {
            Sample sample = source.sample(
                    tracker.request(cluster, endpoint.name(), endpoint.engine()).orElseThrow());
            tracker.recordSample(cluster, endpoint.name(), sample, Instant.now());
            String transport = source.transport();
            return report -> new Visit(report, report.server(), transport);
        } catch (SampleFailure failure) {
            tracker.recordFailure(cluster, endpoint.name(), failure.problems(), 0, SystemClock.INSTANCE.nowNanos());
            String transport = source.transport();
            return report -> new Visit(report, failure.server(), transport);
        } finally {
            source.close();
        }
    }

    public boolean hasProblems() {
        return visits.stream().anyMatch(visit -> !visit.report.problems().isEmpty());
    }
}
