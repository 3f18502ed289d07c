package advisorylock.daemon;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Address;
import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.config.Settings;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.report.LockTracker;
import advisorylock.report.MemberReport;
import advisorylock.report.Report;
import advisorylock.source.MemberSampler;
import advisorylock.source.SampleFailure;
import advisorylock.source.SystemClock;
import advisorylock.source.pool.Deadline;
import advisorylock.source.pool.HostLookup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** One look at the members, side by side, for {@code check} and {@code locks}. */
public final class OneShotSample {

    /**
     * What a member's report leaves out.
     *
     * @param server also present for a member that is blind
     * @param transport the connection's TLS, in words
     * @param remarks what is worth knowing, but is no problem
     */
    public record Visit(Optional<Server> server, String transport, List<String> remarks) {
        private static final Visit NONE = new Visit(Optional.empty(), "", List.of());
    }

    private record Target(String cluster, Endpoint endpoint, int membersInCluster) {}

    private record CutShort(Target target, int maxLocks) {}

    private final Settings settings;
    private final boolean wantsRemarks;
    private final long startedAtNanos = SystemClock.INSTANCE.nowNanos();
    private final Threads threads = new Threads();
    private final LockTracker tracker;
    private final Map<List<String>, Visit> visits = new ConcurrentHashMap<>();
    private final Queue<CutShort> cutByBudget = new ConcurrentLinkedQueue<>();

    private OneShotSample(Settings settings, boolean wantsRemarks) {
        this.settings = settings;
        this.wantsRemarks = wantsRemarks;
        this.tracker = new LockTracker(
                settings, Runtime.getRuntime().maxMemory(), startedAtNanos, (cluster, member, events) -> {});
    }

    /** Samples every cluster, and asks each member for its remarks. */
    public static OneShotSample withRemarks(Settings settings) {
        return new OneShotSample(settings, true).take("");
    }

    /** Samples the cluster of this name, or all if it is empty. */
    public static OneShotSample forListing(Settings settings, String cluster) {
        return new OneShotSample(settings, false).take(cluster);
    }

    /** However long the slowest member took, no sample counts as too old. */
    public Report report() {
        return tracker.report(startedAtNanos);
    }

    public Visit visitOf(MemberReport member) {
        return visits.getOrDefault(List.of(member.cluster(), member.name()), Visit.NONE);
    }

    public boolean hasProblems() {
        Report report = report();
        return report.members().stream().anyMatch(member -> !member.problems().isEmpty())
                || report.clusters().stream()
                        .anyMatch(cluster -> !cluster.problems().isEmpty());
    }

    private OneShotSample take(String onlyCluster) {
        Queue<Target> targets = new ConcurrentLinkedQueue<>();
        List<Settings.Cluster> chosen = new ArrayList<>(settings.clusters());
        chosen.removeIf(cluster -> !onlyCluster.isEmpty() && !cluster.name().equals(onlyCluster));
        threads.sideBySide(chosen, cluster -> targets.addAll(findMembers(cluster)));
        threads.sideBySide(targets, this::visit);
        // Only now is it known how much memory the other members leave.
        threads.sideBySide(cutByBudget, this::sampleAgain);
        return this;
    }

    /** Returns those that can be sampled. The others stand for members that cannot be found, as in the daemon. */
    private List<Target> findMembers(Settings.Cluster cluster) {
        MemberPlan plan = MemberPlan.of(cluster);
        for (Address host : plan.hostsToLookUp()) {
            Deadline deadline = Deadline.after(settings.sampling().timeout(), SystemClock.INSTANCE);
            plan = plan.withAnswer(host, new HostLookup(host.host(), threads.workers()).ask(deadline));
        }
        List<MemberPlan.Target> members = plan.targets();
        tracker.setMembers(
                cluster.name(), members.stream().map(MemberPlan.Target::name).toList(), startedAtNanos);
        tracker.setDiscoveryProblem(cluster.name(), plan.discoveryProblem().orElse(null));
        List<Target> found = new ArrayList<>();
        for (MemberPlan.Target member : members) {
            if (member.endpoint() != null) {
                found.add(new Target(cluster.name(), member.endpoint(), members.size()));
            } else {
                tracker.recordFailure(
                        cluster.name(), member.name(), List.of(requireNonNull(member.problem())), 0, startedAtNanos);
            }
        }
        return found;
    }

    private void visit(Target target) {
        String member = target.endpoint.name();
        SampleRequest request = request(target);
        try (MemberSampler sampler = threads.newSampler(target.endpoint)) {
            Optional<Server> server;
            try {
                Sample sample = sampler.sample(request);
                tracker.recordSample(target.cluster, member, sample, Instant.now());
                server = Optional.of(sample.server());
                if (sample.isTruncated()
                        && request.maxLocks() < settings.sampling().maxLocks()) {
                    cutByBudget.add(new CutShort(target, request.maxLocks()));
                }
            } catch (SampleFailure failure) {
                tracker.recordFailure(target.cluster, member, failure.problems(), 0, SystemClock.INSTANCE.nowNanos());
                server = failure.server();
            }
            String transport = sampler.transport();
            List<String> remarks = wantsRemarks && server.isPresent()
                    ? sampler.remarks(request.timeout(), target.membersInCluster)
                    : List.of();
            visits.put(List.of(target.cluster, member), new Visit(server, transport, remarks));
        }
    }

    private void sampleAgain(CutShort first) {
        Target target = first.target;
        SampleRequest request = request(target);
        if (request.maxLocks() > first.maxLocks) {
            try (MemberSampler sampler = threads.newSampler(target.endpoint)) {
                tracker.recordSample(target.cluster, target.endpoint.name(), sampler.sample(request), Instant.now());
            } catch (SampleFailure failure) {
                // The first sample stands, and its problem says that it was cut.
            }
        }
    }

    private SampleRequest request(Target target) {
        return tracker.request(target.cluster, target.endpoint.name(), target.endpoint.engine())
                .orElseThrow();
    }
}
