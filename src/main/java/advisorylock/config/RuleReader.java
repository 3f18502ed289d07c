package advisorylock.config;

import advisorylock.lock.Engine;
import advisorylock.lock.Key;
import advisorylock.lock.Text;
import advisorylock.rule.Catalogue;
import advisorylock.rule.Glob;
import advisorylock.rule.KeyPattern;
import advisorylock.rule.Policy;
import advisorylock.rule.Rule;
import advisorylock.rule.RuleList;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one {@code locks} list. */
final class RuleReader {
    private static final List<String> MATCHERS = List.of("key", "database", "user", "application");
    private static final List<Policy.Scope> SCOPES = List.of(Policy.Scope.SESSION, Policy.Scope.TRANSACTION);
    private static final int MAX_PATTERN_LENGTH = 255;

    /**
     * The clusters that a list applies to.
     *
     * @param engines all that they may have
     * @param statesPostgres the configuration itself names PostgreSQL, and not only a {@code url-file}
     */
    record Targets(Set<Engine> engines, boolean hasPostgres, boolean statesPostgres) {}

    private record Earlier(Rule rule, int line) {
        @Override
        public String toString() {
            return rule.policy().name() + " (line " + line + ")";
        }
    }

    private final Policy unnamed;
    private final @Nullable Catalogue catalogue;
    private final Targets targets;

    /** Null if this reads the global list itself. */
    private final @Nullable RuleReader global;

    private final Map<String, Earlier> byName = new LinkedHashMap<>();
    private final Map<Key, Earlier> byPostgresKey = new HashMap<>();

    RuleReader(Policy unnamed, @Nullable Catalogue catalogue, Targets targets) {
        this(unnamed, catalogue, targets, null);
    }

    private RuleReader(Policy unnamed, @Nullable Catalogue catalogue, Targets targets, @Nullable RuleReader global) {
        this.unnamed = unnamed;
        this.catalogue = catalogue;
        this.targets = targets;
        this.global = global;
    }

    /** For one cluster's own list, after this has read the global one. */
    RuleReader forCluster(Targets cluster) {
        return new RuleReader(unnamed, catalogue, cluster, this);
    }

    static Duration limit(String text) {
        return ValueParsers.duration(text, "1ms", "3650d");
    }

    static Policy.Severity severity(String text) {
        return ValueParsers.oneOf(text, List.of(Policy.Severity.values()));
    }

    RuleList read(List<ConfigNode> entries) {
        for (ConfigNode entry : entries) {
            entry.allowOnly("name key database user application kind max-hold max-wait scope min-holders per-member"
                    + " severity team");
            String name = entry.required("name", ValueParsers::label).orElse("");
            Rule rule = MATCHERS.stream().anyMatch(entry::has) ? withMatchers(entry, name) : byNameAlone(entry, name);
            Earlier namesake = byName.get(name);
            if (name.equals(Policy.UNNAMED)) {
                entry.error("name", "unnamed is the name of holds that match no rule; choose another");
            } else if (namesake != null) {
                entry.error(
                        "name",
                        "the name " + name + " is repeated (first on line " + namesake.line
                                + "); give each rule its own");
            } else if (!name.isEmpty()) {
                add(entry, rule);
            }
        }
        return new RuleList(byName.values().stream().map(Earlier::rule).toList());
    }

    private void add(ConfigNode entry, Rule rule) {
        String name = rule.policy().name();
        Earlier added = new Earlier(rule, entry.lineOf("name"));
        byName.values().stream()
                .filter(earlier -> earlier.rule.shadows(rule, targets.engines))
                .findFirst()
                .ifPresent(
                        earlier -> entry.error(
                                "name",
                                name + " can never be told apart from " + earlier
                                        + ", which comes first and matches all the same holds; remove one, or put the narrower first"));
        byName.put(name, added);
        for (Key key : targets.hasPostgres ? rule.key().hashes() : Set.<Key>of()) {
            Earlier other = byPostgresKey.putIfAbsent(key, added);
            other = other == null && global != null ? global.byPostgresKey.get(key) : other;
            if (other != null && !other.rule.key().hashes().equals(rule.key().hashes())) {
                entry.warn(
                        "key",
                        "this text and that of " + other + " both hash to the PostgreSQL key " + key.text()
                                + ". If your applications use that hash, the two block each other and show under one name; rename one lock");
            }
        }
    }

    /** Changes the values of a name that the catalogue or a global rule already gives. */
    private Rule byNameAlone(ConfigNode entry, String name) {
        Earlier inGlobalList = global == null ? null : global.byName.get(name);
        Optional<Policy> base = inGlobalList == null ? inCatalogue(name) : Optional.of(inGlobalList.rule.policy());
        if (base.isEmpty()) {
            String hint = catalogue == null
                    ? ""
                    : ValueParsers.nearest(name, catalogue.names())
                            .map(meant -> "; did you mean the catalogue's " + meant + "?")
                            .orElse(", unless its name is in the catalogue");
            entry.error("key", "a rule needs at least one of " + String.join(", ", MATCHERS) + hint);
        }
        return new Rule(policy(entry, name, base), KeyPattern.NONE);
    }

    private Rule withMatchers(ConfigNode entry, String name) {
        Policy policy = policy(entry, name, inCatalogue(name));
        Optional<KeyPattern> key =
                entry.has("key") ? entry.optional("key", text -> key(entry, text)) : Optional.of(KeyPattern.ANY);
        List<Glob> globs = MATCHERS.stream()
                .skip(1)
                .flatMap(matcher -> entry.has(matcher)
                        ? entry.optional(matcher, text -> new Glob(pattern(text))).stream()
                        : Stream.of(Glob.ANY))
                .toList();
        // A rule with a bad matcher has been reported, and must not seem to hide the rules after it.
        return key.isEmpty() || globs.size() < 3
                ? new Rule(policy, KeyPattern.NONE)
                : new Rule(policy, key.get(), globs.get(0), globs.get(1), globs.get(2));
    }

    private Optional<Policy> inCatalogue(String name) {
        return catalogue == null ? Optional.empty() : catalogue.policy(name);
    }

    private KeyPattern key(ConfigNode entry, String text) {
        KeyPattern key = new KeyPattern(pattern(text));
        // A global wildcard may be meant for MySQL clusters alone. A number out of range is a mistake wherever it is.
        if (targets.hasPostgres && (global != null || !text.contains("*"))) {
            key.whyNotOnPostgres().ifPresent(reason -> {
                if (targets.statesPostgres) {
                    throw new BadValue(reason);
                }
                entry.warn("key", reason);
            });
        }
        return key;
    }

    private static String pattern(String text) {
        if (text.isEmpty() || text.length() > MAX_PATTERN_LENGTH) {
            throw new BadValue("write 1 to " + MAX_PATTERN_LENGTH + " characters, or remove the setting");
        }
        return text;
    }

    /** What the rule leaves out comes from the policy that already has its name, if there is one. */
    private Policy policy(ConfigNode entry, String name, Optional<Policy> inherited) {
        Policy base = inherited.orElse(unnamed);
        boolean givesLimit = entry.has("max-hold") || entry.has("max-wait");
        Policy.Kind kind = entry.optional("kind", text -> ValueParsers.oneOf(text, List.of(Policy.Kind.values())))
                .orElse(givesLimit ? Policy.Kind.JOB : base.kind());
        if (givesLimit && kind != Policy.Kind.JOB) {
            entry.error(
                    entry.has("max-hold") ? "max-hold" : "max-wait",
                    "kind = " + Text.lower(kind) + " has no limits; remove them, or make it a job");
        }
        if (global == null && entry.has("min-holders")) {
            entry.error(
                    "min-holders",
                    "this would require a holder in every cluster; move the rule into the locks of the cluster that must have one");
        }
        return new Policy(
                name,
                kind,
                entry.optional("max-hold", RuleReader::limit).orElse(base.maxHold()),
                entry.optional("max-wait", RuleReader::limit).orElse(base.maxWait()),
                entry.optional("scope", text -> ValueParsers.oneOf(text, SCOPES))
                        .orElse(base.scope()),
                entry.optional("min-holders", text -> ValueParsers.wholeNumber(text, 0, 1_000_000))
                        .orElse(0),
                entry.optional("per-member", ValueParsers::trueOrFalse).orElse(base.perMember()),
                entry.optional("severity", RuleReader::severity)
                        .orElse(inherited.map(Policy::severity).orElse(Policy.Severity.CRITICAL)),
                entry.optional("team", ValueParsers::label).orElse(base.team()));
    }
}
