package advisorylock.report;

import advisorylock.lock.Identity;
import advisorylock.lock.Text;
import advisorylock.report.Suggestion.Kind;
import advisorylock.rule.Policy;
import advisorylock.track.HoldGroup;
import advisorylock.track.UnnamedLockUsage;
import advisorylock.track.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes suggested rules as HOCON that can be added to the end of a configuration file, with the evidence in comments. */
final class SuggestionWriter {
    private static final int MOST_RULES = 100;
    /** A limit is at least this many times the longest that was seen. */
    private static final int HEADROOM = 4;

    private static final List<Duration> ROUND_LIMITS = LongStream.of(5, 15, 30, 60, 120, 240, 480, 720, 1440)
            .mapToObj(Duration::ofMinutes)
            .toList();

    private final StringBuilder text = new StringBuilder();
    private final Set<String> names = new HashSet<>();
    private final Report report;
    private final UnnamedLockUsage.Saved usage;

    SuggestionWriter(Report report, UnnamedLockUsage.Saved usage) {
        this.report = report;
        this.usage = usage;
    }

    String write() {
        report.clusters()
                .forEach(
                        cluster -> cluster.settings().rules().configured().forEach(policy -> names.add(policy.name())));
        List<String> unmatched = names.stream()
                .filter(name ->
                        !name.equals(Policy.UNNAMED) && !usage.matchedNames().contains(name))
                .sorted()
                .toList();
        List<Suggestion> suggestions = new SuggestionFinder(usage).find(report);
        long watched = Duration.between(usage.watchingSince(), Instant.EPOCH.plusNanos(report.atNanos()))
                .toNanos();
        comment("Rules for the keys seen under unnamed, after watching for " + Humanize.age(Math.max(0, watched))
                + ". Nothing has been changed.");
        comment(
                suggestions.isEmpty()
                        ? "No such key has been seen, so there is nothing to suggest."
                        : "Read each one, give it a better name, and add it to the end of your configuration file. There it applies to all clusters.");
        report.members().stream()
                .filter(member -> !member.isUp())
                .forEach(member -> comment(
                        member.cluster() + " " + member.name() + " cannot be seen, so its leaders are missing here."));
        suggestions.stream().limit(MOST_RULES).forEach(this::write);
        if (suggestions.size() > MOST_RULES) {
            text.append('\n');
            comment((suggestions.size() - MOST_RULES) + " more are left out. Add these, then run suggest again.");
        }
        if (!unmatched.isEmpty()) {
            text.append('\n');
            comment(
                    "These rules have never matched a hold. Check their keys, unless their locks are rare or very brief:");
            unmatched.forEach(name -> comment("  " + name));
        }
        return text.toString();
    }

    private void write(Suggestion suggestion) {
        Identity holder = suggestion.holder();
        Usage seen = suggestion.usage();
        HoldGroup live = suggestion.live();
        String longest = Humanize.age(live == null ? seen.usualLongestNanos() : Usage.lengthNanos(live));
        String who = " in " + String.join(", ", suggestion.clusters()) + ", by user " + quoted(holder.user())
                + (holder.application().isEmpty() ? "" : " and application " + quoted(holder.application()));
        text.append('\n');
        if (live == null && seen.holds() == 0 && !seen.isUsuallyOverdue()) {
            comment("No rule for key " + quoted(suggestion.match().key()) + who + ". Its only hold was overdue, at "
                    + Humanize.age(seen.longestOverdueNanos()) + ", and may have been a leak.");
        } else if (live == null) {
            comment((suggestion.kind() == Kind.JOB ? "Job locks" : "Transaction locks") + who + ". Seen: "
                    + Humanize.count(seen.holds() + seen.overdueHolds(), suggestion.kind() == Kind.JOB ? "hold" : "run")
                    + (seen.usualLongestNanos() == 0
                            ? ", and no single hold lasted from one sample to the next."
                            : ", and one hold lasted at least " + longest + "."));
            if (seen.overdueHolds() > 0) {
                comment(seen.overdueHolds() + " of them went overdue, the longest at "
                        + Humanize.age(seen.longestOverdueNanos())
                        + (seen.isUsuallyOverdue()
                                ? ". The limit allows for them, so check that they were no leaks."
                                : ". The limit treats those as leaks."));
            }
            writeJob(suggestion);
        } else if (suggestion.kind() == Kind.LEADER) {
            comment("Looks like a leader: held for " + longest + who + ", with "
                    + Humanize.count(live.contention().waiters().size(), "waiter") + " and "
                    + Humanize.count(live.contention().pollers().size(), "poller") + ".");
            comment(
                    "A leaked lock looks the same, and this rule would silence it. Check that the application means to keep this key.");
            rule("leader", suggestion, List.of("kind = leader"));
        } else {
            comment("No rule for key " + quoted(suggestion.match().key()) + ", held for " + longest + who + ".");
            comment(
                    "It looks like a leak: it or its like used to be released sooner, it is on a shared connection, or it is one of many.");
            comment("See the locks command. If it is a leader after all, add a rule with this key and kind = leader.");
        }
    }

    private void writeJob(Suggestion suggestion) {
        Policy unnamed = report.clusters().get(0).settings().rules().unnamed();
        List<String> settings =
                new ArrayList<>(List.of("max-hold = " + limit(suggestion.usage().usualLongestNanos())));
        if (suggestion.usage().longestWaitNanos() * HEADROOM > unnamed.maxWait().toNanos()) {
            settings.add("max-wait = " + limit(suggestion.usage().longestWaitNanos()));
        }
        if (suggestion.kind() == Kind.TRANSACTION_LOOP) {
            comment(
                    "A session lock that leaked on a connection which is always in a transaction looks the same. If in doubt, remove scope.");
            settings.add("scope = transaction");
        }
        if (suggestion.match().isWide()) {
            comment(
                    "The keys have nothing in common, so this matches all keys of that holder, even a migration tool's. It therefore only warns.");
            settings.add("severity = warning");
        }
        rule(suggestion.kind() == Kind.JOB ? "job" : "transaction", suggestion, settings);
    }

    private void rule(String kind, Suggestion suggestion, List<String> settings) {
        Suggestion.Match match = suggestion.match();
        StringJoiner rule =
                new StringJoiner(", ", "locks += { ", " }\n").add("name = " + quoted(newName(kind, suggestion)));
        addMatcher(rule, "key", match.key());
        addMatcher(rule, "database", match.database());
        addMatcher(rule, "user", match.user());
        addMatcher(rule, "application", match.application());
        settings.forEach(rule::add);
        text.append(rule);
    }

    private static void addMatcher(StringJoiner rule, String name, String value) {
        if (!value.isEmpty()) {
            rule.add(name + " = " + quoted(value));
        }
    }

    private String newName(String kind, Suggestion suggestion) {
        Identity holder = suggestion.holder();
        String hint = Stream.of(suggestion.match().key(), holder.application(), holder.user())
                .filter(candidate -> candidate.chars().anyMatch(Character::isLetter))
                .findFirst()
                .orElse("");
        String base = (hint.substring(0, Math.min(40, hint.length())) + "_" + kind)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "_")
                .replaceFirst("^_", "");
        String name = base;
        for (int i = 2; !names.add(name); i++) {
            name = base + "_" + i;
        }
        return name;
    }

    private static String limit(long longestNanos) {
        Duration least = Duration.ofNanos(longestNanos).multipliedBy(HEADROOM);
        return ROUND_LIMITS.stream()
                .filter(limit -> limit.compareTo(least) >= 0)
                .findFirst()
                .map(limit -> limit.toMinutes() < 60 ? limit.toMinutes() + "m" : limit.toHours() + "h")
                .orElse((least.toDays() + 1) + "d");
    }

    private void comment(String line) {
        text.append("# ").append(Text.printable(line)).append('\n');
    }

    /** The dollar sign is escaped too, since the configuration refuses what looks like a variable inside quotes. */
    private static String quoted(String value) {
        return Text.quoted(value).replace("$", "\\u0024");
    }
}
