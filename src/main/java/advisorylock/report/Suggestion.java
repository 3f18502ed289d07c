package advisorylock.report;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Identity;
import advisorylock.track.HoldGroup;
import advisorylock.track.Usage;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A rule that {@code suggest} proposes, and what it rests on.
 *
 * @param holder one that was seen with these keys
 * @param live the hold that lasts, for a leader or a suspected leak
 */
record Suggestion(
        Kind kind,
        Match match,
        Set<String> clusters,
        Identity holder,
        Usage usage,
        @Nullable HoldGroup live) {
    enum Kind {
        /** A hold that lasts, but should get no rule. */
        SUSPECTED_LEAK,
        LEADER,
        JOB,
        TRANSACTION_LOOP
    }

    /** A rule's matchers. An empty one is left out. */
    record Match(String key, String database, String user, String application) {
        /** The configuration refuses a rule that follows a wider one. */
        static final Comparator<Match> NARROWEST_FIRST = Comparator.comparing(Match::isWide)
                .thenComparing(match -> match.key.endsWith("*"))
                .thenComparingInt(match -> -match.key.length())
                .thenComparing(match -> match.database.isEmpty())
                .thenComparing(match -> match.application.isEmpty())
                .thenComparing(match -> match.user.isEmpty())
                .thenComparing(Match::toString);

        static Match exactly(DatabaseKey key) {
            return new Match(key.key().text(), key.database(), "", "");
        }

        /** Whether it takes in every key of its holder. */
        boolean isWide() {
            return key.isEmpty();
        }
    }

    /** Two sightings of one rule. A key is a loop's only if it always was. */
    Suggestion plus(Suggestion other) {
        Suggestion first = kind.compareTo(other.kind) <= 0 ? this : other;
        Set<String> both = new TreeSet<>(clusters);
        both.addAll(other.clusters);
        return new Suggestion(first.kind, match, both, first.holder, usage.plus(other.usage), first.live);
    }
}
