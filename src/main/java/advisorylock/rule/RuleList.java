package advisorylock.rule;

import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rules in order. They are filed by key, and wildcards by their fixed start or end, so that a key tries only a few. */
public final class RuleList {
    /** The first or the last characters of keys of one form. */
    private record Affix(Key.Form form, boolean atEnd, int length) {
        String of(String text) {
            int kept = Math.min(length, text.length());
            return atEnd ? text.substring(text.length() - kept) : text.substring(0, kept);
        }
    }

    private record Candidate(int position, Glob glob) {}

    private final List<Rule> rules;
    private final Map<Key, List<Candidate>> byKey = new HashMap<>();
    private final Map<Affix, Map<String, List<Candidate>>> byAffix = new HashMap<>();

    public RuleList(List<Rule> rules) {
        this.rules = List.copyOf(rules);
        for (int i = 0; i < rules.size(); i++) {
            int position = i;
            rules.get(i).key().keys().forEach(key -> add(byKey, key, new Candidate(position, Glob.ANY)));
            rules.get(i).key().globs().forEach((form, glob) -> {
                if (glob.matchesEverything()) {
                    return;
                }
                boolean atEnd = glob.suffix().length() > glob.prefix().length();
                String fixed = atEnd ? glob.suffix() : glob.prefix();
                Affix affix = new Affix(form, atEnd, fixed.length());
                add(byAffix.computeIfAbsent(affix, none -> new HashMap<>()), fixed, new Candidate(position, glob));
            });
        }
    }

    private static <K> void add(Map<K, List<Candidate>> index, K key, Candidate candidate) {
        index.computeIfAbsent(key, none -> new ArrayList<>()).add(candidate);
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
        int catchAll = admitted.stream()
                .filter(position -> rules.get(position).key().matchesEvery(form))
                .findFirst()
                .orElse(rules.size());
        List<Map.Entry<Affix, Map<String, List<Candidate>>>> affixes = byAffix.entrySet().stream()
                .filter(entry -> entry.getKey().form == form)
                .toList();
        return key -> {
            String text = affixes.isEmpty() ? "" : key.text();
            int first = firstMatch(byKey.get(key), text, admitted, catchAll);
            for (int i = 0; i < affixes.size(); i++) {
                first = firstMatch(
                        affixes.get(i).getValue().get(affixes.get(i).getKey().of(text)), text, admitted, first);
            }
            return first == rules.size() ? null : rules.get(first).policy();
        };
    }

    private static int firstMatch(@Nullable List<Candidate> candidates, String text, BitSet admitted, int best) {
        for (int i = 0; candidates != null && i < candidates.size(); i++) {
            Candidate candidate = candidates.get(i);
            if (candidate.position < best && admitted.get(candidate.position) && candidate.glob.matches(text)) {
                return candidate.position;
            }
        }
        return best;
    }

    /** The names, in this form, that rules give outright. */
    Stream<String> exactNames(Key.Form form) {
        return byKey.keySet().stream().filter(key -> key.form() == form).map(Key::name);
    }
}
