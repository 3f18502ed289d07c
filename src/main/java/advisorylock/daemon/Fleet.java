package advisorylock.daemon;

import advisorylock.config.Endpoint;
import advisorylock.config.Settings;
import advisorylock.report.FleetTracker;
import advisorylock.report.Report;
import advisorylock.source.SystemClock;
import advisorylock.track.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The members that are being sampled. */
final class Fleet {

    /** Members take turns closely enough for one encoding of the metrics to follow them all. */
    private static final long SPACING = TimeUnit.MILLISECONDS.toNanos(2);

    /** Logging in costs far more than a sample, so new members start further apart. */
    private static final long FIRST_SPACING = TimeUnit.MILLISECONDS.toNanos(10);

    private record Id(String cluster, String member) {}

    private final Threads threads;
    private final Runnable onChange;
    private final long origin = SystemClock.INSTANCE.nowNanos();
    private final FleetTracker tracker;
    private volatile Map<Id, Member> members = Map.of();

    Fleet(Settings settings, Threads threads, Runnable onChange) {
        this.tracker = new FleetTracker(settings, Runtime.getRuntime().maxMemory(), origin, this::log);
        this.threads = threads;
        this.onChange = onChange;
    }

    /** A member that stays keeps all that is known of it. No report shows half of the change. */
    synchronized void follow(Settings settings) {
        tracker.configure(settings);
        Map<Id, Member> leaving = new HashMap<>(members);
        Map<Id, Member> next = new LinkedHashMap<>();
        List<Member> joining = new ArrayList<>();
        for (Settings.Cluster cluster : settings.clusters()) {
            tracker.setMembers(
                    cluster.name(),
                    cluster.members().stream().map(Endpoint::name).toList(),
                    SystemClock.INSTANCE.nowNanos());
            for (Endpoint endpoint : cluster.members()) {
                Id id = new Id(cluster.name(), endpoint.name());
                Member.Plan plan = new Member.Plan(settings, endpoint, next.size() * SPACING);
                Member member = leaving.remove(id);
                if (member == null) {
                    member = new Member(cluster.name(), plan, tracker, threads, onChange);
                    joining.add(member);
                } else {
                    member.follow(plan);
                }
                next.put(id, member);
            }
        }
        members = next;
        long spacing = Math.min(FIRST_SPACING, settings.sampling().interval().toNanos() / Math.max(1, joining.size()));
        for (int i = 0; i < joining.size(); i++) {
            joining.get(i).start(i * spacing);
        }
        leaving.values().forEach(member -> threads.workers().execute(member::close));
    }

    synchronized Report report() {
        return tracker.report(SystemClock.INSTANCE.nowNanos());
    }

    FleetTracker tracker() {
        return tracker;
    }

    private void log(String cluster, String name, List<Event> events) {
        Member member = members.get(new Id(cluster, name));
        if (member != null) {
            member.eventLog().writeEvents(events, SystemClock.INSTANCE.nowNanos());
        }
    }

    /** Says goodbye to as many servers as it can in the time. */
    synchronized void close(Duration patience) {
        CompletableFuture.allOf(members.values().stream()
                        .map(member -> CompletableFuture.runAsync(member::close, threads.workers()))
                        .toArray(CompletableFuture<?>[]::new))
                .exceptionally(fault -> null)
                .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
