package advisorylock.daemon;

import advisorylock.config.Endpoint;
import advisorylock.config.Settings;
import advisorylock.lock.Clock;
import advisorylock.report.FleetTracker;
import advisorylock.report.Report;
import advisorylock.report.TrackerState;
import advisorylock.track.EndedHold;
import advisorylock.track.Event;
import advisorylock.web.Content;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Keeps the members that are sampled, and the tracker's list of them, in step with the configuration. */
final class Fleet implements Content {
    private final Clock clock;
    private final Scheduler scheduler;
    private final Threads threads;
    private final FleetTracker tracker;

    /** By cluster and name. Events are logged from here without the fleet's lock, so each inner map is replaced whole. */
    private final Map<String, Map<String, Member>> members = new ConcurrentHashMap<>();

    private boolean closed;

    Fleet(Settings settings, Clock clock, Scheduler scheduler, Threads threads) {
        this.clock = clock;
        this.scheduler = scheduler;
        this.threads = threads;
        this.tracker = new FleetTracker(settings, Runtime.getRuntime().maxMemory(), clock.nowNanos(), this::log);
        configure(settings);
    }

    /** A member that stays keeps its connection and all that is known of it. No report shows half of the change. */
    synchronized void configure(Settings settings) {
        if (closed) {
            return;
        }
        Map<String, Settings.Cluster> clusters =
                settings.clusters().stream().collect(Collectors.toMap(Settings.Cluster::name, cluster -> cluster));
        members.keySet().stream()
                .filter(name -> !clusters.containsKey(name))
                .toList()
                .forEach(this::removeCluster);
        tracker.configure(settings);
        scheduler.setInterval(settings.sampling().interval().toNanos());
        List<Member> joining = new ArrayList<>();
        settings.clusters().forEach(cluster -> joining.addAll(setMembers(cluster.name(), cluster.members())));
        scheduler.add(joining);
    }

    /** Call it before sampling starts. */
    void restore(List<TrackerState> states) {
        tracker.restore(states, clock.nowNanos());
    }

    /** Returns the new members, which are not scheduled yet. */
    private List<Member> setMembers(String cluster, List<Endpoint> endpoints) {
        Map<String, Member> leaving = new LinkedHashMap<>(members.getOrDefault(cluster, Map.of()));
        Map<String, Member> next = new LinkedHashMap<>();
        List<Member> joining = new ArrayList<>();
        for (Endpoint endpoint : endpoints) {
            Member member = leaving.remove(endpoint.name());
            if (member == null) {
                member = new Member(cluster, endpoint, tracker, clock, threads.newSource(endpoint));
                joining.add(member);
            }
            member.setEndpoint(endpoint);
            next.put(endpoint.name(), member);
        }
        leaving.values().forEach(this::retire);
        tracker.setMembers(cluster, List.copyOf(next.keySet()), clock.nowNanos());
        members.put(cluster, next);
        return joining;
    }

    private void removeCluster(String cluster) {
        members.getOrDefault(cluster, Map.of()).values().forEach(this::retire);
        members.remove(cluster);
    }

    private CompletableFuture<?> retire(Member member) {
        scheduler.remove(member);
        member.stop();
        return CompletableFuture.runAsync(member::disconnect, scheduler::runOnce);
    }

    private void log(String cluster, String name, List<Event> events) {
        Member member = members.getOrDefault(cluster, Map.of()).get(name);
        if (member != null) {
            member.eventLog().writeEvents(events, clock.nowNanos());
        }
    }

    @Override
    public synchronized Report report() {
        return tracker.report(clock.nowNanos());
    }

    @Override
    public List<EndedHold> history(String cluster, String lock, int limit) {
        return tracker.history(cluster, lock, limit);
    }

    @Override
    public String suggestedRules() {
        return tracker.suggestRules(clock.nowNanos());
    }

    @Override
    public TrackerState state() {
        return tracker.save();
    }

    /** Stops sampling, and keeps what is known. The result completes when every connection is closed. */
    synchronized CompletableFuture<Void> close() {
        closed = true;
        return CompletableFuture.allOf(members.values().stream()
                .flatMap(cluster -> cluster.values().stream())
                .map(this::retire)
                .toArray(CompletableFuture<?>[]::new));
    }
}
