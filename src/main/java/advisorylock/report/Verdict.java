package advisorylock.report;

import advisorylock.lock.DatabaseKey;
import advisorylock.rule.Policy;
import advisorylock.track.Contender;
import advisorylock.track.Contention;
import advisorylock.track.StrayWaiter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A reason to alert on one lock of one member, with the sessions that the notification names.
 *
 * @param key set only where each key of {@code unnamed} is an alert of its own
 * @param holds the worst few
 * @param contender for {@link Kind#BLOCKING}, one that is stuck
 */
public record Verdict(
        Kind kind,
        String lock,
        @Nullable DatabaseKey key,
        List<Hold> holds,
        @Nullable Stuck contender) {
    /** A leak of thousands of keys must not send thousands of notifications. */
    private static final int MOST_UNNAMED_KEYS = 10;

    /** Nor must one leaking session take all the places. */
    private static final int MOST_UNNAMED_KEYS_OF_A_SESSION = 3;

    private static final int MOST_HOLDS = 3;

    /** The values of the {@code verdict} label. */
    public enum Kind {
        FORGOTTEN,
        BLOCKING,
        BLOCKS_SESSIONS,
        DUPLICATED,
        INTERRUPTED
    }

    /** A contender, and the key that it wants. */
    public record Stuck(DatabaseKey key, Contender contender) {}

    /** Without {@code showKeys}, no verdict has a key, a hold or a contender. */
    static List<Verdict> of(
            MemberReport member, Map<String, Set<DatabaseKey>> duplicated, long nowNanos, boolean showKeys) {
        Collector verdicts = new Collector(showKeys);
        member.locks().ifPresent(locks -> {
            List<Hold> suspects = locks.ranked(
                    group -> group.isOverdue() || group.contention().blocking() || locks.blocksOthers(group));
            // The oldest keep their places, so that an alert does not resolve when another key joins it.
            suspects.sort(Comparator.comparingLong(hold -> hold.group().since()));
            suspects.forEach(verdicts::judge);
            locks.tracked().strayWaiters().stream()
                    .filter(StrayWaiter::blocking)
                    .forEach(stray -> verdicts.add(Kind.BLOCKING, stray.policy(), stray.key(), null, stray.waiter()));
            if (!duplicated.isEmpty()) {
                locks.duplicates(duplicated).forEach(hold -> verdicts.add(Kind.DUPLICATED, hold, null));
            }
        });
        member.state()
                .interruptions()
                .recentAt(nowNanos)
                .forEach(lost -> verdicts.add(Kind.INTERRUPTED, Hold.firstOf(lost.hold(), BlockingGraph.EMPTY), null));
        return List.copyOf(verdicts.byId.values());
    }

    private static final class Collector {
        /** By the key's text, since keys of two forms can read alike, and would then have one series. */
        private record Id(Kind kind, String lock, String database, String key) {}

        private record Source(Kind kind, long slot) {}

        private final Map<Id, Verdict> byId = new LinkedHashMap<>();
        private final Map<Kind, Integer> unnamedKeys = new EnumMap<>(Kind.class);
        private final Map<Source, Integer> keysBySession = new HashMap<>();
        private final boolean showKeys;

        Collector(boolean showKeys) {
            this.showKeys = showKeys;
        }

        void judge(Hold hold) {
            Contention contention = hold.group().contention();
            if (hold.group().isOverdue()) {
                add(Kind.FORGOTTEN, hold, null);
            }
            if (contention.blocking()) {
                Contention.Named named = contention.named();
                add(Kind.BLOCKING, hold, named == null ? null : named.contender());
            }
            if (hold.blocksSessions()) {
                add(Kind.BLOCKS_SESSIONS, hold, null);
            }
        }

        private boolean takePlace(Kind kind, @Nullable Hold hold) {
            Source source = hold == null
                    ? null
                    : new Source(kind, hold.group().session().slot());
            return (source == null || keysBySession.merge(source, 1, Integer::sum) <= MOST_UNNAMED_KEYS_OF_A_SESSION)
                    && unnamedKeys.merge(kind, 1, Integer::sum) <= MOST_UNNAMED_KEYS;
        }

        void add(Kind kind, Hold hold, @Nullable Contender contender) {
            add(kind, hold.group().policy(), hold.key(), hold, contender);
        }

        void add(Kind kind, Policy policy, DatabaseKey key, @Nullable Hold hold, @Nullable Contender contender) {
            boolean byKey = showKeys && policy.isUnnamed() && (kind == Kind.FORGOTTEN || kind == Kind.BLOCKING);
            Id id = byKey
                    ? new Id(kind, policy.name(), key.database(), key.key().text())
                    : new Id(kind, policy.name(), "", "");
            if (byKey && !byId.containsKey(id) && !takePlace(kind, hold)) {
                return;
            }
            Stuck stuck = showKeys && contender != null ? new Stuck(key, contender) : null;
            List<Hold> holds = byId.computeIfAbsent(
                            id, absent -> new Verdict(kind, id.lock, byKey ? key : null, new ArrayList<>(), stuck))
                    .holds;
            if (showKeys && hold != null && holds.size() < MOST_HOLDS) {
                holds.add(hold);
            }
        }
    }
}
