package advisorylock.track;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Settings;
import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.rule.Rules;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cluster's members, and what only they together can tell: failovers and duplicated keys. Not thread-safe. */
public final class ClusterState {
    /** How long after a member has left a promotion is still taken for the failover that removed it. */
    private static final long FAILOVER_AFTER_LEAVING_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final BiConsumer<String, Event> events;
    private final Map<String, Long> leftAt = new HashMap<>();
    private Map<String, MemberState> members = new LinkedHashMap<>();
    private Map<String, Set<DatabaseKey>> duplicated = Map.of();
    private boolean sharesKeys;
    private Rules rules;
    private Settings.Sampling sampling;

    /** Each event is passed on with its member's name. */
    public ClusterState(Rules rules, Settings.Sampling sampling, BiConsumer<String, Event> events) {
        this.rules = rules;
        this.sampling = sampling;
        this.events = events;
    }

    /** By name, with the members that have left but are not yet forgotten. */
    public Map<String, MemberState> members() {
        return Collections.unmodifiableMap(members);
    }

    public boolean hasLeft(String member) {
        return leftAt.containsKey(member);
    }

    /** The keys that two servers have granted at once, by lock name. */
    public Map<String, Set<DatabaseKey>> duplicated() {
        return duplicated;
    }

    /** Renames the holds and keeps their ages. */
    public void configure(Rules newRules, Settings.Sampling newSampling) {
        rules = newRules;
        sampling = newSampling;
        members.replaceAll((name, state) -> state.withLocks(underRules(name, state.locks())));
        findDuplicates();
    }

    /** A member that stays, or comes back soon, keeps all that is known of it. */
    public void setMembers(List<String> names, long nowNanos) {
        Map<String, MemberState> next = new LinkedHashMap<>();
        names.forEach(name -> next.put(name, members.getOrDefault(name, MemberState.INITIAL)));
        leftAt.keySet().removeAll(next.keySet());
        members.forEach((name, state) -> {
            if (next.putIfAbsent(name, state) == null) {
                leftAt.putIfAbsent(name, nowNanos);
            }
        });
        members = next;
        review(nowNanos, true);
    }

    /**
     * Takes over saved holds for a member that has no sample yet. One that is not a member counts as having just left,
     * since discovery may still find it, or a failover may have removed it.
     */
    public void restore(String name, SavedLocks saved, long nowNanos) {
        if (members.putIfAbsent(name, MemberState.INITIAL) == null) {
            leftAt.put(name, nowNanos);
        }
        MemberState state = requireNonNull(members.get(name));
        if (state.locks() == null) {
            members.put(name, state.withLocks(underRules(name, TrackedLocks.restore(saved))));
        }
    }

    public void recordSample(String name, Sample sample, Instant wallClock) {
        MemberState before = members.get(name);
        if (before != null && !hasLeft(name)) {
            MemberState after = before.afterSample(sample, wallClock, rules, delays(), eventsOf(name));
            members.put(name, after);
            review(
                    sample.finishedAtNanos(),
                    !before.health().usable() || requireNonNull(after.locks()).keysChanged());
        }
    }

    public void recordFailure(String name, List<Problem> problems, long durationNanos, long nowNanos) {
        members.computeIfPresent(name, (same, state) -> state.afterFailure(problems, durationNanos));
        review(nowNanos, false);
    }

    private void review(long now, boolean keysChanged) {
        members.replaceAll((name, state) -> (hasLeft(name) || state.health().hasFailed()) && hasFailedOver(name, state)
                ? state.interrupt(Event.Cause.ANOTHER_MEMBER_PROMOTED, now, eventsOf(name))
                : state);
        leftAt.entrySet().removeIf(left -> forgetIfDone(left.getKey(), now - left.getValue(), now));
        if (keysChanged || sharesKeys) {
            findDuplicates();
        }
    }

    /** A member that is out of sight while another becomes the primary has lost its holds. */
    private boolean hasFailedOver(String name, MemberState state) {
        TrackedLocks dark = state.locks();
        if (dark == null || dark.groups().isEmpty()) {
            return false;
        }
        // The promotion may be noticed a little before the darkness is. A standby that drops out just after a
        // promotion has only been restarted or cut off.
        boolean wasPrimary = dark.server().primary();
        long from = dark.isRestored()
                ? Timeline.NEVER
                : dark.startedAtNanos() - (wasPrimary ? sampling.maxSampleAgeNanos() : 0);
        return members.values().stream().anyMatch(other -> {
            TrackedLocks theirs = other.locks();
            // A primary's successor may be a new member, which was never seen as a standby.
            long promotedAt = wasPrimary && hasLeft(name)
                    ? other.roles().primarySince()
                    : other.roles().promotedAt();
            return promotedAt > from
                    && theirs != null
                    && !theirs.server().id().equals(dark.server().id());
        });
    }

    /** A member that has left is kept while a failover may still turn up, and while its losses are being reported. */
    private boolean forgetIfDone(String name, long goneNanos, long now) {
        MemberState state = requireNonNull(members.get(name));
        TrackedLocks locks = state.locks();
        if (locks == null || locks.groups().isEmpty() || goneNanos > FAILOVER_AFTER_LEAVING_NANOS) {
            state = state.forgetHolds(eventsOf(name));
            members.put(name, state);
        }
        return state.locks() == null && state.interruptions().recentAt(now).isEmpty() && members.remove(name) != null;
    }

    private void findDuplicates() {
        if (members.size() < 2 && !sharesKeys) {
            return;
        }
        Map<String, TrackedLocks> inSight = new LinkedHashMap<>();
        members.forEach((name, state) -> {
            if (state.health().usable() && !hasLeft(name)) {
                inSight.put(name, requireNonNull(state.locks()));
            }
        });
        DuplicateFinder finder = new DuplicateFinder(List.copyOf(inSight.values()));
        duplicated = finder.keysByLock();
        sharesKeys = finder.sharesKeys();
        Predicate<HoldGroup> isNews = group -> !group.status().duplicated() && finder.positionsIn(group) != null;
        inSight.forEach((name, locks) -> {
            if (!duplicated.isEmpty() && locks.groups().stream().anyMatch(isNews)) {
                TrackedLocks marked = locks.mapGroups(group -> isNews.test(group)
                        ? markDuplicated(name, group, requireNonNull(finder.positionsIn(group)))
                        : Stream.of(group));
                members.put(name, requireNonNull(members.get(name)).withLocks(marked));
            }
        });
    }

    private Stream<HoldGroup> markDuplicated(String name, HoldGroup group, BitSet positions) {
        HoldGroup marked = requireNonNull(group.select(positions))
                .withStatus(group.status().markedDuplicated());
        events.accept(name, new Event.Duplicated(marked));
        return Stream.concat(Stream.of(marked), Stream.ofNullable(group.without(positions)));
    }

    private @Nullable TrackedLocks underRules(String name, @Nullable TrackedLocks locks) {
        return locks == null ? null : locks.under(rules, delays(), eventsOf(name));
    }

    private TrackingDelays delays() {
        return new TrackingDelays(sampling.interval().toNanos());
    }

    private Consumer<Event> eventsOf(String name) {
        return event -> events.accept(name, event);
    }
}
