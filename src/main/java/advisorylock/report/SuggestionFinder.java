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
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sorts the keys that were seen under {@code unnamed} into leaders, families of jobs and loops of transactions. */
final class SuggestionFinder {
    /** A session that keeps more keys than this is no leader. */
    private static final int MOST_KEYS_OF_A_LEADER = 4;
    /** A key that has been released this often within its limit is a job's. */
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
            List<HoldGroup> unnamed = member.locks().stream()
                    .flatMap(locks -> locks.tracked().groups().stream())
                    .filter(group ->
                            group.policy().isUnnamed() && !group.session().isPrepared())
                    .toList();
            Map<Long, Integer> lastingKeys = new HashMap<>();
            unnamed.stream()
                    .filter(SuggestionFinder::lasts)
                    .forEach(group -> lastingKeys.merge(
                            group.session().slot(), group.acquisitions().size(), Integer::sum));
            unnamed.forEach(group -> noteLive(
                    member.cluster(),
                    group,
                    lastingKeys.getOrDefault(group.session().slot(), 0) > MOST_KEYS_OF_A_LEADER));
        }
        all.save().families().stream()
                .filter(family -> family.id().form() != Key.Form.EXTENSION)
                .forEach(this::noteFamily);
        return found.values().stream()
                .sorted(Comparator.comparing(Suggestion::match, Match.NARROWEST_FIRST))
                .toList();
    }

    /** A hold has lasted once it could raise an alert under the limits of {@code unnamed}. */
    private static boolean lasts(HoldGroup group) {
        return group.newest().key().form() != Key.Form.EXTENSION
                && Usage.lengthNanos(group)
                        >= Math.min(
                                group.policy().maxHold().toNanos(),
                                group.policy().maxWait().toNanos());
    }

    private void noteLive(String cluster, HoldGroup group, boolean oneOfMany) {
        if (!lasts(group)) {
            all.noteEnded(cluster, group);
            return;
        }
        for (Acquisition taken : oneOfMany ? group.acquisitions().subList(0, 1) : group.acquisitions()) {
            Usage before = earlierUseOf(cluster, group, taken.key());
            boolean jobsKey = before.holds() >= HOLDS_OF_A_JOB;
            if (jobsKey && Usage.lengthNanos(group) <= 2 * before.longestHoldNanos()) {
                all.noteEnded(cluster, group.withKeys(List.of(taken)));
            } else {
                boolean leak = oneOfMany || jobsKey || group.history().servedAnotherApplication();
                Match match = Match.exactly(DatabaseKey.of(group.session(), taken.key()));
                Kind kind = leak ? Kind.SUSPECTED_LEAK : Kind.LEADER;
                add(new Suggestion(kind, match, Set.of(cluster), group.session().identity(), Usage.NONE, group));
            }
        }
    }

    /** The ended holds of this key, or else of the many keys that it may be one of. */
    private Usage earlierUseOf(String cluster, HoldGroup group, Key key) {
        KeyFamily own = KeyFamily.of(cluster, group, key);
        // An application may have both a leader and jobs whose keys are plain numbers. A leader has candidates, or was
        // there first.
        Instant firstSeen = Instant.EPOCH.plusNanos(group.timeline().firstSeenAt());
        boolean wasThereFirst =
                firstSeen.isBefore(ended.watchingSince().plus(group.policy().maxWait()));
        boolean standsApart = own.prefix().isEmpty() && (group.contention().size() > 0 || wasThereFirst);
        Usage usage = Usage.NONE;
        for (UnnamedLockUsage.Family family : ended.families()) {
            KeyFamily id = family.id();
            if (id.cluster().equals(cluster)
                    && id.holder().database().equals(own.holder().database())) {
                boolean alike = !standsApart
                        && id.form() == own.form()
                        && id.prefix().equals(own.prefix())
                        && id.holder().equals(own.holder());
                usage = usage.plus(family.keys().getOrDefault(key, alike ? family.otherKeys() : Usage.NONE));
            }
        }
        return usage;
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
        if (family.otherKeys().equals(Usage.NONE)) {
            keys.forEach((match, usage) -> add(new Suggestion(kind, match, Set.of(id.cluster()), holder, usage, null)));
        } else if (!id.prefix().isEmpty() || !holder.user().isEmpty()) {
            Match match = id.prefix().isEmpty()
                    ? new Match("", holder.database(), holder.user(), holder.application())
                    : new Match(id.prefix() + "*", holder.database(), "", "");
            Usage total = keys.values().stream().reduce(family.otherKeys(), Usage::plus);
            add(new Suggestion(kind, match, Set.of(id.cluster()), holder, total, null));
        }
    }

    private void add(Suggestion suggestion) {
        found.merge(suggestion.match(), suggestion, Suggestion::plus);
    }
}
