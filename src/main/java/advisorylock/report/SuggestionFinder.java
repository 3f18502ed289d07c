package advisorylock.report;

import advisorylock.lock.Acquisition;
import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import advisorylock.report.Suggestion.Kind;
import advisorylock.report.Suggestion.Match;
import advisorylock.track.HoldGroup;
import advisorylock.track.KeyFamily;
import advisorylock.track.UnnamedLockUsage;
import advisorylock.track.Usage;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sorts the keys that were seen under {@code unnamed} into leaders, families of jobs and loops of transactions. */
final class SuggestionFinder {
    /** A session that keeps more keys than this is no leader. */
    private static final int MOST_KEYS_OF_A_LEADER = 4;
    /** A key that has been released this often, each time much sooner, is a job's. */
    private static final int HOLDS_OF_A_JOB = 3;

    private final Map<Match, Suggestion> found = new HashMap<>();
    private final UnnamedLockUsage.Saved ended;
    private final UnnamedLockUsage all;

    SuggestionFinder(UnnamedLockUsage.Saved ended) {
        this.ended = ended;
        this.all = new UnnamedLockUsage(ended.watchingSince());
        all.restore(ended);
    }

    List<Suggestion> find(Report report) {
        for (MemberReport member : report.members()) {
            member.locks()
                    .ifPresent(locks -> locks.tracked().groups().stream()
                            .filter(group -> group.policy().isUnnamed()
                                    && !group.session().isPrepared())
                            .forEach(group -> noteLive(member.cluster(), group)));
        }
        all.save().families().stream()
                .filter(family -> family.id().form() != Key.Form.EXTENSION)
                .forEach(this::noteFamily);
        return found.values().stream()
                .sorted(Comparator.comparing(Suggestion::match, Match.NARROWEST_FIRST))
                .toList();
    }

    /** A hold has lasted once it could raise an alert under the limits of {@code unnamed}. */
    private void noteLive(String cluster, HoldGroup group) {
        Usage usage = Usage.of(group);
        long lasting = Math.min(
                group.policy().maxHold().toNanos(), group.policy().maxWait().toNanos());
        if (usage.longestHoldNanos() < lasting || group.newest().key().form() == Key.Form.EXTENSION) {
            all.noteEnded(cluster, group);
            return;
        }
        boolean many = group.acquisitions().size() > MOST_KEYS_OF_A_LEADER;
        for (Acquisition taken : many ? group.acquisitions().subList(0, 1) : group.acquisitions()) {
            boolean leak =
                    many || group.history().servedAnotherApplication() || isJobKey(cluster, group, taken.key(), usage);
            Match match = Match.exactly(DatabaseKey.of(group.session(), taken.key()));
            add(new Suggestion(
                    leak ? Kind.SUSPECTED_LEAK : Kind.LEADER,
                    match,
                    Set.of(cluster),
                    group.session().identity(),
                    usage,
                    group));
        }
    }

    private boolean isJobKey(String cluster, HoldGroup group, Key key, Usage now) {
        Usage before = ended.families().stream()
                .filter(family -> family.id().cluster().equals(cluster)
                        && family.id()
                                .holder()
                                .database()
                                .equals(group.firstKey().database()))
                .map(family -> family.keys().getOrDefault(key, Usage.NONE))
                .reduce(Usage.NONE, Usage::plus);
        return before.holds() >= HOLDS_OF_A_JOB && before.longestHoldNanos() < now.longestHoldNanos() / 2;
    }

    private void noteFamily(UnnamedLockUsage.Family family) {
        KeyFamily id = family.id();
        Identity holder = id.holder();
        Kind kind = id.transactional() ? Kind.TRANSACTION_LOOP : Kind.JOB;
        Map<Match, Usage> keys = new HashMap<>();
        family.keys().forEach((key, usage) -> keys.put(Match.exactly(new DatabaseKey(holder.database(), key)), usage));
        // A leader's earlier terms of office say nothing about its application's jobs.
        keys.keySet()
                .removeIf(match -> found.containsKey(match) && found.get(match).live() != null);
        if (family.otherKeys().holds() == 0) {
            keys.forEach((match, usage) -> add(new Suggestion(kind, match, Set.of(id.cluster()), holder, usage, null)));
        } else if (!id.prefix().isEmpty() || !holder.user().isEmpty()) {
            Match match = id.prefix().isEmpty()
                    ? new Match("", holder.database(), holder.user(), holder.application())
                    : new Match(id.prefix() + "*", holder.database(), "", "");
            add(new Suggestion(
                    kind,
                    match,
                    Set.of(id.cluster()),
                    holder,
                    keys.values().stream().reduce(family.otherKeys(), Usage::plus),
                    null));
        }
    }

    private void add(Suggestion suggestion) {
        found.merge(suggestion.match(), suggestion, Suggestion::plus);
    }
}
