package advisorylock.daemon;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Address;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.lock.Clock;
import advisorylock.report.LockTracker;
import advisorylock.report.Report;
import advisorylock.report.TrackerState;
import advisorylock.source.pool.Deadline;
import advisorylock.source.pool.HostLookup;
import advisorylock.track.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Keeps every cluster's members in step with the configuration and with DNS. No report shows half of a change. */
final class Fleet {
    /** How long a start with a saved state waits to learn the members that the state is about. */
    private static final Duration FIRST_LOOKUP_PATIENCE = Duration.ofSeconds(1);

    private record HostId(String cluster, Address host) {}

    /** Looks up one host of a cluster with {@code discovery = dns}. */
    private final class Discovery implements Scheduler.Job {
        private final HostId id;
        private final HostLookup lookup;

        Discovery(HostId id) {
            this.id = id;
            this.lookup = new HostLookup(id.host.host(), threads.workers());
        }

        @Override
        public boolean attempt() {
            HostLookup.Answer answer = lookup.ask(Deadline.after(lookupTimeout, clock));
            accept(this, answer);
            return answer.error().isEmpty();
        }
    }

    private final Clock clock;
    private final Scheduler scheduler;
    private final Threads threads;
    private final LockTracker tracker;

    /** Events are logged through it without the fleet's lock. */
    private final Map<String, ClusterMembers> clusters = new ConcurrentHashMap<>();

    private volatile Duration lookupTimeout;

    // Guarded by this.
    private Map<String, MemberPlan> plans = Map.of();
    private Map<HostId, Discovery> discoveries = Map.of();
    private FleetSize size = FleetSize.EMPTY;
    private boolean closed;

    /** It has no members until {@link #configure}. */
    Fleet(Settings settings, Clock clock, Scheduler scheduler, Threads threads) {
        this.clock = clock;
        this.scheduler = scheduler;
        this.threads = threads;
        this.lookupTimeout = settings.sampling().timeout();
        this.tracker = new LockTracker(settings, Runtime.getRuntime().maxMemory(), clock.nowNanos(), this::log);
    }

    /** Throws, and changes nothing, if the members that discovery has found would put it past a limit. */
    synchronized void configure(Settings settings) throws InvalidConfiguration {
        if (closed) {
            return;
        }
        Map<String, MemberPlan> next = new LinkedHashMap<>();
        for (Settings.Cluster cluster : settings.clusters()) {
            MemberPlan known = plans.get(cluster.name());
            next.put(cluster.name(), known == null ? MemberPlan.of(cluster) : known.withSettings(cluster));
        }
        FleetSize nextSize = next.values().stream().map(FleetSize::of).reduce(FleetSize.EMPTY, FleetSize::plus);
        String limit = nextSize.exceededLimit().orElse(null);
        if (limit != null) {
            throw new InvalidConfiguration("with the members that discovery has found, this configuration is past "
                    + limit + "; share the clusters among several exporters");
        }
        for (String name : plans.keySet()) {
            if (!next.containsKey(name)) {
                Future<?> unused = requireNonNull(clusters.remove(name)).close();
            }
        }
        plans = next;
        size = nextSize;
        lookupTimeout = settings.sampling().timeout();
        tracker.configure(settings);
        List<Scheduler.Job> jobs = new ArrayList<>(replaceDiscoveries());
        plans.forEach((name, plan) -> jobs.addAll(membersOf(name).follow(plan)));
        // Only now, since a new interval brings samples at once, and those must use the new endpoints.
        scheduler.setInterval(settings.sampling().interval().toNanos());
        scheduler.add(jobs);
    }

    private ClusterMembers membersOf(String cluster) {
        return clusters.computeIfAbsent(cluster, name -> new ClusterMembers(name, tracker, clock, scheduler, threads));
    }

    /** Returns the new ones, to be scheduled. */
    private List<Discovery> replaceDiscoveries() {
        Map<HostId, Discovery> leaving = new HashMap<>(discoveries);
        List<Discovery> joining = new ArrayList<>();
        discoveries = new HashMap<>();
        plans.forEach((cluster, plan) -> plan.hostsToLookUp().forEach(host -> {
            HostId id = new HostId(cluster, host);
            Discovery discovery = leaving.remove(id);
            if (discovery == null) {
                discovery = new Discovery(id);
                joining.add(discovery);
            }
            discoveries.put(id, discovery);
        }));
        leaving.values().forEach(scheduler::remove);
        return joining;
    }

    /** An answer that would put the fleet past a limit counts as a failed look-up. */
    private synchronized void accept(Discovery from, HostLookup.Answer answer) {
        if (discoveries.get(from.id) != from) {
            return;
        }
        MemberPlan plan = requireNonNull(plans.get(from.id.cluster));
        if (answer.equals(plan.answers().get(from.id.host))) {
            return;
        }
        FleetSize others = size.minus(FleetSize.of(plan));
        HostLookup.Answer allowed = others.plus(FleetSize.of(plan.withAnswer(from.id.host, answer)))
                .exceededLimit()
                .map(limit -> HostLookup.Answer.failed("has more addresses than this exporter can take, because of "
                        + limit + "; share the clusters among several exporters"))
                .orElse(answer);
        MemberPlan next = plan.withAnswer(from.id.host, allowed);
        plans.put(from.id.cluster, next);
        size = others.plus(FleetSize.of(next));
        scheduler.add(membersOf(from.id.cluster).follow(next));
    }

    /** Call it before sampling starts. */
    void restore(List<TrackerState> states) {
        if (states.stream().anyMatch(state -> !state.members().isEmpty())) {
            lookUpAllHosts()
                    .completeOnTimeout(null, FIRST_LOOKUP_PATIENCE.toNanos(), TimeUnit.NANOSECONDS)
                    .join();
        }
        tracker.restore(states, clock.nowNanos());
    }

    private synchronized CompletableFuture<Void> lookUpAllHosts() {
        return CompletableFuture.allOf(discoveries.values().stream()
                .map(discovery -> CompletableFuture.runAsync(discovery::attempt, scheduler::runOnce))
                .toArray(CompletableFuture<?>[]::new));
    }

    private void log(String cluster, String member, List<Event> events) {
        ClusterMembers members = clusters.get(cluster);
        if (members != null) {
            members.log(member, events);
        }
    }

    synchronized Report report() {
        return tracker.report(clock.nowNanos());
    }

    LockTracker tracker() {
        return tracker;
    }

    /** Stops sampling, and keeps what is known. The result completes when every connection is closed. */
    synchronized CompletableFuture<Void> close() {
        closed = true;
        discoveries.values().forEach(scheduler::remove);
        discoveries = Map.of();
        return CompletableFuture.allOf(
                clusters.values().stream().map(ClusterMembers::close).toArray(CompletableFuture<?>[]::new));
    }
}
