package advisorylock.rule;

import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that names holds in one cluster. The first match wins: the cluster's rules, the global rules, the catalogue,
 * {@code unnamed}. A name has one policy, which is the first that bears it.
 */
public final class Rules {
    private final RuleList own;
    private final RuleList global;
    private final @Nullable Catalogue catalogue;
    private final Policy unnamed;
    private final Map<String, Policy> configured = new LinkedHashMap<>();

    public Rules(RuleList own, RuleList global, @Nullable Catalogue catalogue, Policy unnamed) {
        this.own = own;
        this.global = global;
        this.catalogue = catalogue;
        this.unnamed = unnamed;
        configured.put(unnamed.name(), unnamed);
        for (RuleList list : List.of(own, global)) {
            list.rules().forEach(rule -> configured.putIfAbsent(rule.policy().name(), rule.policy()));
        }
    }

    /** {@code unnamed} and the user's own names, whose series always exist. */
    public Collection<Policy> configured() {
        return Collections.unmodifiableCollection(configured.values());
    }

    public Policy unnamed() {
        return unnamed;
    }

    /** The policy that now bears a name, if any does. */
    public Optional<Policy> policy(String name) {
        Policy policy = configured.get(name);
        return policy != null || catalogue == null ? Optional.ofNullable(policy) : catalogue.policy(name);
    }

    /** Names the keys, all of one form, that one holder has. */
    public Function<Key, Policy> forHolder(Identity holder, Key.Form form) {
        List<Function<Key, @Nullable Policy>> matchers = new ArrayList<>();
        for (RuleList list : List.of(own, global)) {
            if (!list.rules().isEmpty()) {
                matchers.add(list.forHolder(holder, form));
            }
        }
        if (catalogue != null) {
            matchers.add(catalogue.forHolder(holder, form));
        }
        return key -> {
            for (int i = 0; i < matchers.size(); i++) {
                Policy policy = matchers.get(i).apply(key);
                if (policy != null) {
                    return configured.getOrDefault(policy.name(), policy);
                }
            }
            return unnamed;
        };
    }

    /** The names that the user's rules give outright, as a server with this form of name shows them. */
    public List<String> exactNames(Key.Form form) {
        return Stream.concat(own.exactNames(form), global.exactNames(form))
                .distinct()
                .toList();
    }
}
