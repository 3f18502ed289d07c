package advisorylock.report;

import advisorylock.config.SampleRequest;
import advisorylock.config.Settings;
import advisorylock.lock.Engine;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.rule.Policy;
import advisorylock.rule.Rules;
import advisorylock.track.ClusterState;
import advisorylock.track.EndedHold;
import advisorylock.track.Event;
import advisorylock.track.History;
import advisorylock.track.HoldGroup;
import advisorylock.track.LockBudget;
import advisorylock.track.MemberState;
import advisorylock.track.SamplingHealth;
import advisorylock.track.SavedLocks;
import advisorylock.track.TrackedLocks;
import advisorylock.track.UnnamedLockUsage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The door to the core. It is told the configuration, the members and their samples, and gives reports. It does no I/O
 * and reads no clock. Any thread may call it, and calls about a cluster or a member that it does not know do nothing.
 */
public final class LockTracker {
    private static final int MOST_WATCHED_SESSIONS = 100;

    /** Hears of the events that are worth a line in the log, on the thread that caused them. */
    public interface Listener {
        void onEvents(String cluster, String member, List<Event> events);
    }

    private record MemberId(String cluster, String member) {}

    private record Configured(Settings settings, Map<String, ClusterTracker> clusters) {}

    private final Listener listener;
    private final LockBudget budget;
    private final History history = new History();
    private final UnnamedLockUsage usage;
    private final Map<String, List<String>> memberNames = new HashMap<>();
    private final AtomicLong changes = new AtomicLong();
    private volatile Configured configured;

    /** It has no members until {@link #setMembers}. A share of the heap is the memory for all members' locks. */
    public LockTracker(Settings settings, long heapBytes, long nowNanos, Listener listener) {
        this.listener = listener;
        this.budget = new LockBudget(heapBytes);
        this.usage = new UnnamedLockUsage(Instant.EPOCH.plusNanos(nowNanos));
        this.configured = new Configured(settings, Map.of());
        configure(settings);
    }

    /** A cluster that stays keeps its members and all that is known of them. Holds are renamed at once. */
    public synchronized void configure(Settings settings) {
        Map<String, ClusterTracker> next = new LinkedHashMap<>();
        for (Settings.Cluster cluster : settings.clusters()) {
            ClusterTracker tracker = configured.clusters.get(cluster.name());
            if (tracker == null) {
                tracker = new ClusterTracker(settings, cluster, history, usage, listener);
            } else {
                tracker.configure(settings, cluster);
            }
            next.put(cluster.name(), tracker);
        }
        configured.clusters.keySet().stream()
                .filter(name -> !next.containsKey(name))
                .forEach(name -> noteMembers(name, List.of()));
        configured = new Configured(settings, next);
        changes.incrementAndGet();
        forgetWhatRulesNowCover();
    }

    public synchronized void setMembers(String cluster, List<String> members, long nowNanos) {
        update(cluster, state -> {
            noteMembers(cluster, members);
            state.setMembers(members, nowNanos);
        });
    }

    private void noteMembers(String cluster, List<String> members) {
        Set<String> left = new HashSet<>(memberNames.getOrDefault(cluster, List.of()));
        members.forEach(left::remove);
        left.forEach(member -> budget.forget(new MemberId(cluster, member)));
        memberNames.compute(cluster, (same, old) -> members.isEmpty() ? null : List.copyOf(members));
        budget.setMemberCount(memberNames.values().stream().mapToInt(List::size).sum());
    }

    /** Null clears the problem. */
    public void setDiscoveryProblem(String cluster, @Nullable Problem problem) {
        tracker(cluster).ifPresent(tracker -> tracker.setDiscoveryProblem(problem));
        changes.incrementAndGet();
    }

    /**
     * What a member's next sample is to fetch; empty if its cluster is gone. It reserves memory, which {@link
     * #recordSample} or {@link #recordFailure} must then settle.
     */
    public Optional<SampleRequest> request(String cluster, String member, Engine engine) {
        Settings.Sampling sampling = configured.settings.sampling();
        return tracker(cluster).map(tracker -> {
            TrackedLocks known = tracker.stateOf(member).map(MemberState::locks).orElse(null);
            boolean mayHavePollers = known == null;
            List<Session> watched = new ArrayList<>();
            for (HoldGroup group : known == null ? List.<HoldGroup>of() : known.groups()) {
                mayHavePollers |= group.policy().hasLimits();
                if (group.isNoteworthy() && watched.size() < MOST_WATCHED_SESSIONS) {
                    watched.add(group.session());
                }
            }
            int maxLocks = budget.reserve(new MemberId(cluster, member), engine, sampling.maxLocks());
            return new SampleRequest(
                    sampling.timeout(), maxLocks, tracker.report().settings().rules(), mayHavePollers, watched);
        });
    }

    /** The wall-clock time of the sample's end is only for display. */
    public void recordSample(String cluster, String member, Sample sample, Instant wallClock) {
        update(cluster, state -> state.recordSample(member, sample, wallClock));
        budget.settle(
                new MemberId(cluster, member),
                sample.server().engine(),
                Math.min(sample.holdCount(), configured.settings.sampling().maxLocks()));
    }

    public void recordFailure(
            String cluster, String member, List<Problem> problems, long durationNanos, long nowNanos) {
        update(cluster, state -> state.recordFailure(member, problems, durationNanos, nowNanos));
        budget.cancel(new MemberId(cluster, member));
    }

    public Optional<SamplingHealth> health(String cluster, String member) {
        return tracker(cluster).flatMap(tracker -> tracker.stateOf(member)).map(MemberState::health);
    }

    /** The latest of everything. A member whose sample is too old at that moment is down. */
    public Report report(long nowNanos) {
        long changesSoFar = changes.get();
        Configured current = configured;
        long oldest = nowNanos - current.settings.sampling().maxSampleAgeNanos();
        List<ClusterReport> clusters = current.clusters.values().stream()
                .map(cluster -> cluster.report().withoutSamplesBefore(oldest))
                .toList();
        return new Report(clusters, nowNanos, current.settings.maxKeys() > 0, changesSoFar);
    }

    /** Newest first. An empty cluster or lock name selects all. */
    public List<EndedHold> history(String cluster, String lock, int limit) {
        return history.list(cluster, lock, limit);
    }

    /** Rules for what has been seen under {@code unnamed}, as text for the configuration file. */
    public String suggestRules(Report report) {
        return new SuggestionWriter(report, usage.save()).write();
    }

    public TrackerState save() {
        return new TrackerState(
                configured.clusters.values().stream()
                        .flatMap(cluster -> cluster.save().stream())
                        .toList(),
                history.list("", "", History.SIZE),
                usage.save());
    }

    /** Takes over what these states know of its clusters. Call it before the first sample, after {@link #setMembers}. */
    public synchronized void restore(List<TrackerState> states, long nowNanos) {
        Map<MemberId, SavedLocks> best = new LinkedHashMap<>();
        for (TrackerState state : states) {
            state.members()
                    .forEach(saved -> best.merge(
                            new MemberId(saved.cluster(), saved.name()), saved.locks(), SavedLocks::combinedWith));
            state.history().stream()
                    .filter(ended -> configured.clusters.containsKey(ended.cluster()))
                    .forEach(history::add);
            usage.restore(state.usage());
        }
        best.forEach((id, locks) -> update(id.cluster, state -> state.restore(id.member, locks, nowNanos)));
        forgetWhatRulesNowCover();
    }

    /** The key of an ignored lock is kept nowhere, and a key that has a rule needs no suggestion. */
    private void forgetWhatRulesNowCover() {
        history.removeIf(ended -> isNow(
                Policy::isIgnored,
                ended.cluster(),
                ended.hold().session().identity(),
                ended.hold().newest().key()));
        usage.retain((family, key) -> isNow(Policy::isUnnamed, family.cluster(), family.holder(), key));
    }

    private boolean isNow(Predicate<Policy> test, String cluster, Identity holder, Key key) {
        Rules rules = tracker(cluster)
                .map(tracker -> tracker.report().settings().rules())
                .orElse(null);
        return rules != null && test.test(rules.forHolder(holder, key.form()).apply(key));
    }

    private void update(String cluster, Consumer<ClusterState> step) {
        tracker(cluster).ifPresent(tracker -> tracker.update(step));
        changes.incrementAndGet();
    }

    private Optional<ClusterTracker> tracker(String cluster) {
        return Optional.ofNullable(configured.clusters.get(cluster));
    }
}
