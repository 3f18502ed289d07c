package advisorylock.config;

import advisorylock.lock.Engine;
import advisorylock.lock.Text;
import advisorylock.rule.Glob;
import advisorylock.rule.KeyPattern;
import advisorylock.rule.Policy;
import advisorylock.rule.Rule;
import advisorylock.rule.RuleList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads one {@code locks} list. */
final class RuleReader {
    private static final List<String> MATCHERS = List.of("key", "database", "user", "application");
    private static final int MAX_PATTERN_LENGTH = 255;

    private final Policy unnamed;
    private final Set<Engine> engines;
    private final boolean hasPostgres;
    private final boolean ofOneCluster;

    /** The engines are those of the clusters that the list applies to. */
    RuleReader(Policy unnamed, Set<Engine> engines, boolean ofOneCluster) {
        this.unnamed = unnamed;
        this.engines = engines.isEmpty() ? EnumSet.allOf(Engine.class) : engines;
        this.hasPostgres = engines.contains(Engine.POSTGRESQL);
        this.ofOneCluster = ofOneCluster;
    }

    static Duration limit(String text) {
        return ValueParsers.duration(text, "1ms", "3650d");
    }

    static Policy.Severity severity(String text) {
        return ValueParsers.oneOf(text, List.of(Policy.Severity.values()));
    }

    RuleList read(List<ConfigNode> entries) {
        List<Rule> rules = new ArrayList<>();
        Map<String, Integer> lineByName = new HashMap<>();
        for (ConfigNode entry : entries) {
            entry.allowOnly(
                    "name",
                    "key",
                    "database",
                    "user",
                    "application",
                    "kind",
                    "max-hold",
                    "max-wait",
                    "scope",
                    "min-holders",
                    "per-member",
                    "severity",
                    "team");
            Optional<String> name = entry.name();
            Optional<Rule> rule = rule(entry, policy(entry, name.orElse("")));
            if (name.isEmpty()) {
                continue;
            }
            Integer earlier = lineByName.putIfAbsent(name.get(), entry.line());
            if (name.get().equals(Policy.UNNAMED)) {
                entry.error("name", "unnamed is the name of holds that match no rule; choose another");
            } else if (earlier != null) {
                entry.error(
                        "name",
                        "the name " + name.get() + " is repeated (first on line " + earlier
                                + "); give each rule its own");
            } else if (rule.isPresent()) {
                rules.stream()
                        .filter(other -> other.shadows(rule.get(), engines))
                        .findFirst()
                        .ifPresent(
                                other -> entry.error(
                                        name.get() + " can never be told apart from "
                                                + other.policy().name() + " (line "
                                                + lineByName.get(other.policy().name())
                                                + "), which comes first and matches all the same holds; remove one, or put the narrower first"));
                rules.add(rule.get());
            }
        }
        return new RuleList(rules);
    }

    private Optional<Rule> rule(ConfigNode entry, Policy policy) {
        if (MATCHERS.stream().noneMatch(entry::has)) {
            entry.error("a rule needs at least one of " + String.join(", ", MATCHERS));
            return Optional.empty();
        }
        Optional<KeyPattern> key = entry.optional("key", this::key);
        Map<String, Glob> globs = new HashMap<>();
        MATCHERS.stream()
                .skip(1)
                .forEach(matcher -> entry.optional(matcher, text -> new Glob(pattern(text)))
                        .ifPresent(glob -> globs.put(matcher, glob)));
        if (MATCHERS.stream().filter(entry::has).count()
                != globs.size() + key.stream().count()) {
            return Optional.empty();
        }
        return Optional.of(new Rule(
                policy,
                key.orElse(KeyPattern.ANY),
                globs.getOrDefault("database", Glob.ANY),
                globs.getOrDefault("user", Glob.ANY),
                globs.getOrDefault("application", Glob.ANY)));
    }

    private KeyPattern key(String text) {
        KeyPattern key = new KeyPattern(pattern(text));
        // A global wildcard name may be meant for MySQL clusters alone; a number out of range is a slip wherever it is.
        boolean mustSuitPostgres = hasPostgres && (ofOneCluster || !text.contains("*"));
        if (mustSuitPostgres && key.whyNotOnPostgres().isPresent()) {
            throw new BadValue(key.whyNotOnPostgres().get());
        }
        return key;
    }

    private static String pattern(String text) {
        if (text.isEmpty() || text.length() > MAX_PATTERN_LENGTH) {
            throw new BadValue("write 1 to " + MAX_PATTERN_LENGTH + " characters, or remove the setting");
        }
        return text;
    }

    private Policy policy(ConfigNode entry, String name) {
        Policy.Kind kind = entry.optional("kind", text -> ValueParsers.oneOf(text, List.of(Policy.Kind.values())))
                .orElse(Policy.Kind.JOB);
        for (String limit : List.of("max-hold", "max-wait")) {
            if (kind != Policy.Kind.JOB && entry.has(limit)) {
                entry.error(limit, "kind = " + Text.lower(kind) + " has no limits; remove this, or make it a job");
            }
        }
        if (!ofOneCluster && entry.has("min-holders")) {
            entry.error(
                    "min-holders",
                    "this would require a holder in every cluster; move the rule into the locks of the cluster that must have one");
        }
        return new Policy(
                name,
                kind,
                entry.optional("max-hold", RuleReader::limit).orElse(unnamed.maxHold()),
                entry.optional("max-wait", RuleReader::limit).orElse(unnamed.maxWait()),
                entry.optional(
                                "scope",
                                text -> ValueParsers.oneOf(
                                        text, List.of(Policy.Scope.SESSION, Policy.Scope.TRANSACTION)))
                        .orElse(Policy.Scope.UNSTATED),
                entry.optional("min-holders", text -> ValueParsers.wholeNumber(text, 0, 1_000_000))
                        .orElse(0),
                entry.optional("per-member", ValueParsers::trueOrFalse).orElse(false),
                entry.optional("severity", RuleReader::severity).orElse(Policy.Severity.CRITICAL),
                entry.optional("team", ValueParsers::label).orElse(""));
    }
}
