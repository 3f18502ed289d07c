package advisorylock.rule;

import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rules in order, indexed so that finding the first match does not try them all. */
public final class RuleList {
    private final List<Rule> rules;
    private final Map<Key, List<Integer>> byKey = new HashMap<>();
    private final Map<Key.Form, GlobIndex> byForm = new EnumMap<>(Key.Form.class);

    public RuleList(List<Rule> rules) {
        this.rules = List.copyOf(rules);
        for (int i = 0; i < rules.size(); i++) {
            int position = i;
            KeyPattern pattern = rules.get(i).key();
            pattern.keys()
                    .forEach(key ->
                            byKey.computeIfAbsent(key, k -> new ArrayList<>()).add(position));
            pattern.globs()
                    .forEach((form, glob) ->
                            byForm.computeIfAbsent(form, f -> new GlobIndex()).add(glob, position));
        }
    }

    public List<Rule> rules() {
        return rules;
    }

    /** Names the keys of one holder. What depends on the holder alone is decided once. */
    Function<Key, @Nullable Policy> forHolder(Identity holder, Key.Form form) {
        BitSet admitted = new BitSet();
        for (int i = 0; i < rules.size(); i++) {
            admitted.set(i, rules.get(i).admits(holder));
        }
        GlobIndex globs = byForm.get(form);
        int catchAll = globs == null ? GlobIndex.NONE : globs.firstCatchAll(admitted);
        return key -> {
            int first = globs == null ? catchAll : globs.firstMatch(key, admitted, catchAll);
            List<Integer> exact = byKey.get(key);
            if (exact != null) {
                for (int position : exact) {
                    if (position < first && admitted.get(position)) {
                        first = position;
                    }
                }
            }
            return first == GlobIndex.NONE ? null : rules.get(first).policy();
        };
    }

    /** The names, in this form, that rules give outright. */
    Stream<String> exactNames(Key.Form form) {
        return byKey.keySet().stream().filter(key -> key.form() == form).map(Key::name);
    }
}
