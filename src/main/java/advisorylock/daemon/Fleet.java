package advisorylock.daemon;

import advisorylock.config.Endpoint;
import advisorylock.config.Settings;
import advisorylock.lock.Engine;
import advisorylock.report.MemberReport;
import advisorylock.source.SystemClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** The members that are being sampled. */
final class Fleet {

    /** Members take turns closely enough for one encoding of the metrics to follow them all. */
    private static final long SPACING = TimeUnit.MILLISECONDS.toNanos(2);

    /** Logging in costs far more than a sample, so new members start further apart. */
    private static final long FIRST_SPACING = TimeUnit.MILLISECONDS.toNanos(10);

    private record Id(String cluster, String member, boolean postgres) {}

    private final Threads threads;
    private final Runnable onChange;
    private final long origin = SystemClock.INSTANCE.nowNanos();
    private Map<Id, Member> members = Map.of();

    Fleet(Threads threads, Runnable onChange) {
        this.threads = threads;
        this.onChange = onChange;
    }

    /** A member that stays keeps all that is known of it. No report shows half of the change. */
    synchronized void follow(Settings settings) {
        Map<Id, Member> leaving = new HashMap<>(members);
        Map<Id, Member> next = new LinkedHashMap<>();
        List<Member> joining = new ArrayList<>();
        for (Settings.Cluster cluster : settings.clusters()) {
            // Filled below, and read only by attempts that fail.
            List<Member> siblings = new CopyOnWriteArrayList<>();
            List<Member> own = new ArrayList<>();
            for (Endpoint endpoint : cluster.members()) {
                Id id = new Id(cluster.name(), endpoint.name(), endpoint.engine() == Engine.POSTGRESQL);
                Member.Plan plan =
                        new Member.Plan(settings, endpoint, cluster.rules(), siblings, origin + next.size() * SPACING);
                Member member = leaving.remove(id);
                if (member == null) {
                    member = new Member(cluster.name(), plan, threads, onChange);
                    joining.add(member);
                } else {
                    member.follow(plan);
                }
                next.put(id, member);
                own.add(member);
            }
            siblings.addAll(own);
        }
        members = next;
        long spacing = Math.min(FIRST_SPACING, settings.sampling().interval().toNanos() / Math.max(1, joining.size()));
        for (int i = 0; i < joining.size(); i++) {
            joining.get(i).start(i * spacing);
        }
        leaving.values().forEach(member -> threads.workers().execute(member::close));
    }

    synchronized List<MemberReport> reports() {
        return members.values().stream().map(Member::report).toList();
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
