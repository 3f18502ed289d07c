package advisorylock.report;

import advisorylock.config.Settings;
import advisorylock.lock.Problem;
import advisorylock.track.ClusterState;
import advisorylock.track.EndedHold;
import advisorylock.track.Event;
import advisorylock.track.History;
import advisorylock.track.HoldGroup;
import advisorylock.track.MemberState;
import advisorylock.track.TrackedLocks;
import advisorylock.track.UnnamedLockUsage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps one cluster's state and its report in step. Reading the report waits for nothing. */
final class ClusterTracker {
    private final ClusterState state;
    private final UnnamedLockUsage usage;
    private final History history;
    private final LockTracker.Listener listener;
    private final Map<String, List<Event>> pending = new LinkedHashMap<>();
    private Map<String, MemberReport> members = Map.of();
    private Settings settings;
    private Settings.Cluster cluster;
    private @Nullable Problem discoveryProblem;
    private volatile ClusterReport report;

    ClusterTracker(
            Settings settings,
            Settings.Cluster cluster,
            History history,
            UnnamedLockUsage usage,
            LockTracker.Listener listener) {
        this.settings = settings;
        this.cluster = cluster;
        this.history = history;
        this.usage = usage;
        this.listener = listener;
        this.state = new ClusterState(cluster.rules(), settings.sampling(), this::note);
        this.report = new ClusterReport(cluster, List.of(), List.of(), Map.of(), null);
    }

    ClusterReport report() {
        return report;
    }

    synchronized void configure(Settings newSettings, Settings.Cluster newCluster) {
        settings = newSettings;
        cluster = newCluster;
        update(same -> same.configure(newCluster.rules(), newSettings.sampling()));
    }

    synchronized void setDiscoveryProblem(@Nullable Problem problem) {
        discoveryProblem = problem;
        update(same -> {});
    }

    synchronized List<TrackerState.Member> save() {
        List<TrackerState.Member> saved = new ArrayList<>();
        state.members().forEach((name, member) -> {
            TrackedLocks locks = member.locks();
            if (locks != null) {
                saved.add(new TrackerState.Member(cluster.name(), name, locks.save()));
            }
        });
        return saved;
    }

    synchronized Optional<MemberState> stateOf(String member) {
        return Optional.ofNullable(state.members().get(member));
    }

    @SuppressWarnings("ReferenceEquality") // a state is replaced whenever it changes
    synchronized void update(Consumer<ClusterState> step) {
        step.accept(state);
        Map<String, MemberReport> next = new LinkedHashMap<>();
        List<MemberReport> present = new ArrayList<>();
        List<MemberReport> departed = new ArrayList<>();
        state.members().forEach((name, member) -> {
            MemberReport shown = members.get(name);
            if (shown == null || shown.state() != member) {
                shown = MemberReport.of(cluster, name, member, shown, settings);
                usage.noteMatched(shown.namesSeen());
            }
            next.put(name, shown);
            if (!state.hasLeft(name)) {
                present.add(shown);
            } else if (!member.interruptions().counts().isEmpty()) {
                departed.add(shown.unlessOlderThan(Long.MAX_VALUE));
            }
        });
        members = next;
        report = new ClusterReport(cluster, present, departed, state.duplicated(), discoveryProblem);
        pending.forEach((member, events) -> listener.onEvents(cluster.name(), member, events));
        pending.clear();
    }

    private void note(String member, Event event) {
        HoldGroup holds = event.holds();
        if (event instanceof Event.Ended ended) {
            usage.noteEnded(cluster.name(), holds);
            // A prepared transaction outlives a restart, and is found again.
            if (!holds.isNoteworthy() || (holds.session().isPrepared() && ended.by() == Event.EndedBy.UNKNOWN)) {
                return;
            }
            remember(member, holds, ended.by());
        } else if (event instanceof Event.Interrupted lost && lost.cause() == Event.Cause.ANOTHER_MEMBER_PROMOTED) {
            // Its server may never answer again.
            remember(member, holds, Event.EndedBy.INTERRUPTED);
        }
        pending.computeIfAbsent(member, absent -> new ArrayList<>()).add(event);
    }

    private void remember(String member, HoldGroup holds, Event.EndedBy by) {
        Instant lastSeen = Instant.EPOCH.plusNanos(holds.timeline().lastSeenAt());
        history.add(EndedHold.of(cluster.name(), member, holds, by, lastSeen));
    }
}
