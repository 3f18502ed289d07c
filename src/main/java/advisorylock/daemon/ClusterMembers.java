package advisorylock.daemon;

import static advisorylock.daemon.Log.LOG;

import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.report.LockTracker;
import advisorylock.track.Event;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Starts and stops one cluster's members as its plan changes. The fleet's lock guards all but {@link #log}. */
final class ClusterMembers {
    private final String cluster;
    private final LockTracker tracker;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Threads threads;
    private volatile Map<String, Member> members = Map.of();
    private List<String> names = List.of();
    private @Nullable Problem discoveryProblem;

    ClusterMembers(String cluster, LockTracker tracker, Clock clock, Scheduler scheduler, Threads threads) {
        this.cluster = cluster;
        this.tracker = tracker;
        this.clock = clock;
        this.scheduler = scheduler;
        this.threads = threads;
    }

    /** A member that stays keeps its connection and all that is known of it. Returns the new ones, to be scheduled. */
    List<Member> follow(MemberPlan plan) {
        List<MemberPlan.Target> targets = plan.targets();
        Map<String, Member> leaving = new HashMap<>(members);
        Map<String, Member> next = new HashMap<>();
        List<Member> joining = new ArrayList<>();
        for (MemberPlan.Target target : targets) {
            Member member = leaving.get(target.name());
            if (member != null && member.retarget(target)) {
                leaving.remove(target.name());
                next.put(target.name(), member);
            } else if (!target.isPending()) {
                member = new Member(cluster, target, tracker, clock, threads);
                joining.add(member);
                next.put(target.name(), member);
            }
        }
        Future<?> unused = retire(leaving.values());
        List<String> nextNames = targets.stream().map(MemberPlan.Target::name).toList();
        if (!nextNames.equals(names)) {
            names = nextNames;
            tracker.setMembers(cluster, names, clock.nowNanos());
            if (!plan.answers().isEmpty()) {
                LOG.with("db_cluster", cluster)
                        .with("members", String.join(",", names))
                        .info("discovery changed the members");
            }
        }
        members = next;
        setDiscoveryProblem(plan.discoveryProblem().orElse(null));
        return joining;
    }

    private void setDiscoveryProblem(@Nullable Problem problem) {
        if (Objects.equals(problem, discoveryProblem)) {
            return;
        }
        discoveryProblem = problem;
        tracker.setDiscoveryProblem(cluster, problem);
        if (problem == null) {
            LOG.with("db_cluster", cluster).info("discovery works again");
        } else {
            LOG.with("db_cluster", cluster)
                    .with("error", problem.message())
                    .with("remedy", problem.remedy())
                    .warn("discovery fails; the cluster keeps any members that it had");
        }
    }

    /** A member that has left can still have events: those of the failover that removed it. */
    void log(String name, List<Event> events) {
        Member member = members.get(name);
        long now = clock.nowNanos();
        if (member != null) {
            member.eventLog().writeEvents(events, now);
        } else {
            EventLog log = new EventLog(cluster, name, now);
            log.writeEvents(events, now);
            log.writeSuppressed();
        }
    }

    /** Stops sampling. The result completes when every connection is closed. */
    CompletableFuture<Void> close() {
        return retire(members.values());
    }

    private CompletableFuture<Void> retire(Collection<Member> leaving) {
        leaving.forEach(scheduler::remove);
        leaving.forEach(Member::stop);
        return CompletableFuture.allOf(leaving.stream()
                .map(member -> CompletableFuture.runAsync(Threads.loggingBugs(member::disconnect), scheduler::runOnce))
                .toArray(CompletableFuture<?>[]::new));
    }
}
