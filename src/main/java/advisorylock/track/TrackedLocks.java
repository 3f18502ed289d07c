package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Engine;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.rule.Policy;
import advisorylock.rule.Rules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A member's locks as of its latest usable sample, with all that earlier samples taught. */
public final class TrackedLocks {
    private final Origin origin;
    private final Map<SessionHolds.Id, SessionHolds> bySession;
    private final List<HoldGroup> groups = new ArrayList<>();
    private final List<TrackedWait> waits;
    private final Pollers pollers;
    private final List<StrayWaiter> strays;

    /** The sample that these locks come from, as a state without holds. */
    private record Origin(SavedLocks sample, boolean restored, boolean keysChanged) {}

    private TrackedLocks(
            Origin origin,
            Map<SessionHolds.Id, SessionHolds> bySession,
            List<TrackedWait> waits,
            Pollers pollers,
            List<StrayWaiter> strays) {
        this.origin = origin;
        this.bySession = bySession;
        this.waits = waits;
        this.pollers = pollers;
        this.strays = strays;
        bySession.values().forEach(holds -> groups.addAll(holds.seen()));
    }

    /** The previous locks are null if there are none, or none of the same server. */
    static TrackedLocks after(
            @Nullable TrackedLocks previous,
            Sample sample,
            Rules rules,
            TrackingDelays delays,
            Consumer<Event> events) {
        HoldNamer namer = new HoldNamer(rules);
        SampleMatcher matcher = new SampleMatcher(previous, sample, namer, delays, events);
        Map<SessionHolds.Id, SessionHolds> bySession = matcher.match();
        List<TrackedWait> waits = TrackedWait.follow(sample, previous);
        Pollers pollers = (previous == null ? Pollers.NONE : previous.pollers).follow(sample, delays);
        HoldJudge judge = new HoldJudge(sample.finishedAtNanos(), delays, events);
        List<StrayWaiter> strays = new ContentionAnalyzer(waits, pollers, namer, judge).place(bySession);
        var taken = new SavedLocks(
                sample.server(),
                sample.startedAtNanos(),
                sample.finishedAtNanos(),
                sample.serverClockMicros(),
                List.of());
        Origin origin = new Origin(taken, false, matcher.keysChanged());
        return new TrackedLocks(origin, bySession, waits, pollers, strays);
    }

    static TrackedLocks restore(SavedLocks saved) {
        Map<SessionHolds.Id, SessionHolds> bySession = new LinkedHashMap<>();
        saved.groups().stream()
                .collect(Collectors.groupingBy(SessionHolds.Id::of))
                .forEach(
                        (id, its) -> bySession.put(id, new SessionHolds(List.of(), its, List.of(), 0, Timeline.NEVER)));
        Origin origin = new Origin(saved.withGroups(List.of()), true, false);
        return new TrackedLocks(origin, bySession, List.of(), Pollers.NONE, List.of());
    }

    /** Leaves out what is ignored, and sessions that a reused pid could pass for. */
    public SavedLocks save() {
        List<HoldGroup> kept = allGroups()
                .filter(group -> !group.policy().isIgnored())
                .filter(group -> group.session().birth() != 0 || server().engine() != Engine.POSTGRESQL)
                .toList();
        return origin.sample.withGroups(kept);
    }

    /** Renames the holds and judges them anew. Their ages stay. */
    TrackedLocks under(Rules rules, TrackingDelays delays, Consumer<Event> events) {
        HoldNamer namer = new HoldNamer(rules);
        Map<SessionHolds.Id, SessionHolds> renamed = mapped(group -> namer.rename(group)
                .map(next -> !origin.restored && next.policy().allowsMoreThan(group.policy())
                        ? next.with(
                                next.history(), next.status(), next.contention().pardoned())
                        : next));
        List<StrayWaiter> placed = origin.restored
                ? strays
                : new ContentionAnalyzer(waits, pollers, namer, new HoldJudge(finishedAtNanos(), delays, events))
                        .place(renamed);
        return new TrackedLocks(origin, renamed, waits, pollers, placed);
    }

    TrackedLocks mapGroups(Function<HoldGroup, Stream<HoldGroup>> change) {
        return new TrackedLocks(origin, mapped(change), waits, pollers, strays);
    }

    private Map<SessionHolds.Id, SessionHolds> mapped(Function<HoldGroup, Stream<HoldGroup>> change) {
        Map<SessionHolds.Id, SessionHolds> changed = new LinkedHashMap<>(bySession);
        changed.replaceAll((id, holds) -> holds.map(change));
        return changed;
    }

    public Server server() {
        return origin.sample.server();
    }

    public long startedAtNanos() {
        return origin.sample.startedAtNanos();
    }

    public long finishedAtNanos() {
        return origin.sample.finishedAtNanos();
    }

    /** Whether these come from a saved state, and no sample has confirmed them yet. */
    public boolean isRestored() {
        return origin.restored;
    }

    boolean keysChanged() {
        return origin.keysChanged;
    }

    /** The holds that the sample showed. */
    public List<HoldGroup> groups() {
        return groups;
    }

    Stream<HoldGroup> allGroups() {
        return bySession.values().stream().flatMap(holds -> holds.all().stream());
    }

    public List<TrackedWait> waits() {
        return waits;
    }

    public List<StrayWaiter> strayWaiters() {
        return strays;
    }

    /** Passes on how many keys a truncated sample left out of each holder, under the name of most of its listed keys. */
    public void forEachOmitted(BiConsumer<Policy, Integer> action) {
        for (SessionHolds holds : bySession.values()) {
            if (holds.omitted() > 0) {
                HoldGroup largest = Collections.max(
                        holds.seen(),
                        Comparator.comparingInt(group -> group.acquisitions().size()));
                action.accept(largest.policy(), holds.omitted());
            }
        }
    }

    /** The group that now has an acquisition which an earlier group had. */
    public Optional<HoldGroup> successor(HoldGroup earlier, Acquisition acquisition) {
        SessionHolds holds = bySession.get(SessionHolds.Id.of(earlier));
        for (HoldGroup group : holds == null ? List.<HoldGroup>of() : holds.seen()) {
            if (group.timeline().firstSeenAt() <= earlier.timeline().firstSeenAt()
                    && group.acquisitions().contains(acquisition)) {
                return Optional.of(group);
            }
        }
        return Optional.empty();
    }

    Map<SessionHolds.Id, SessionHolds> bySession() {
        return bySession;
    }
}
