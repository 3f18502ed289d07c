package advisorylock.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The keys of well-known tools: constants from {@code known-locks.txt}, and those of {@link ToolKeys}. */
public final class Catalogue {
    private static final String BY_APPLICATION = "application=";
    private static final int MAX_CACHED_DATABASES = 10_000;

    private final Map<String, Policy> policies = new HashMap<>();

    /** Computing a database's keys takes a dozen digests, too many to repeat for each new holder. */
    private final Map<String, ToolKeys> computedByDatabase = new ConcurrentHashMap<>();

    private final RuleList onPostgres;
    private final RuleList onMysql;

    /** Waits get the limit of {@code unnamed}, as under any rule that gives none. */
    public Catalogue(Policy unnamed) {
        List<Rule> postgres = new ArrayList<>();
        List<Rule> mysql = new ArrayList<>();
        for (String line : read().lines().toList()) {
            if (line.isBlank() || line.startsWith("#")) {
                continue;
            }
            String[] fields = line.split("\\|", -1);
            Policy policy = policy(fields[0].strip(), fields[1].strip(), unnamed);
            policies.put(policy.name(), policy);
            addKeys(postgres, policy, fields[2]);
            addKeys(mysql, policy, fields[3]);
        }
        onPostgres = new RuleList(postgres);
        onMysql = new RuleList(mysql);
    }

    private static String read() {
        try (InputStream data = requireNonNull(Catalogue.class.getResourceAsStream("known-locks.txt"))) {
            return new String(data.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Policy policy(String name, String limit, Policy unnamed) {
        boolean leader = limit.equals("leader");
        Duration maxHold = leader ? unnamed.maxHold() : Duration.parse("PT" + limit);
        Policy.Kind kind = leader ? Policy.Kind.LEADER : Policy.Kind.JOB;
        return Policy.of(name, kind, maxHold, unnamed.maxWait(), Policy.Severity.CRITICAL);
    }

    private static void addKeys(List<Rule> rules, Policy policy, String keys) {
        for (String key : keys.split(";", -1)) {
            if (key.strip().startsWith(BY_APPLICATION)) {
                Glob application = new Glob(key.strip().substring(BY_APPLICATION.length()));
                rules.add(new Rule(policy, KeyPattern.ANY, Glob.ANY, Glob.ANY, application));
            } else if (!key.isBlank()) {
                rules.add(new Rule(policy, new KeyPattern(key.strip(), text -> List.of())));
            }
        }
    }

    public Optional<Policy> policy(String name) {
        return Optional.ofNullable(policies.get(name));
    }

    public List<String> names() {
        return policies.keySet().stream().sorted().toList();
    }

    Function<Key, @Nullable Policy> forHolder(Identity holder, Key.Form form) {
        if (form == Key.Form.SERVICE) {
            return key -> null;
        }
        boolean named = form == Key.Form.FOLDED_NAME || form == Key.Form.CUT_NAME;
        Function<Key, @Nullable Policy> constants = (named ? onMysql : onPostgres).forHolder(holder, form);
        if (computedByDatabase.size() > MAX_CACHED_DATABASES) {
            computedByDatabase.clear();
        }
        ToolKeys computedKeys = computedByDatabase.computeIfAbsent(named ? "" : holder.database(), ToolKeys::new);
        return key -> {
            Policy constant = constants.apply(key);
            String computed = constant == null ? computedKeys.nameOf(key) : null;
            return computed == null ? constant : policies.get(computed);
        };
    }
}
