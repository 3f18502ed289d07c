package advisorylock.rule;

import advisorylock.lock.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Globs with their rules' positions, in a trie of the literal text that each one needs. */
final class GlobIndex {
    static final int NONE = Integer.MAX_VALUE;

    /** Deep enough to tell patterns apart, and a bound on the memory of a long one. */
    private static final int MAX_DEPTH = Key.SHOWN_CHARACTERS;

    private final Node root = new Node();
    private final BitSet catchAlls = new BitSet();

    void add(Glob glob, int position) {
        if (glob.matchesEverything()) {
            catchAlls.set(position);
            return;
        }
        String literal = glob.longestLiteral();
        Node node = root;
        for (int i = 0; i < Math.min(literal.length(), MAX_DEPTH); i++) {
            node = node.childOrNew(literal.charAt(i));
        }
        node.entries.add(new Entry(glob, position));
    }

    int firstCatchAll(BitSet admitted) {
        return catchAlls.stream().filter(admitted::get).findFirst().orElse(NONE);
    }

    /** The first admitted position before {@code limit} whose glob matches, or else {@code limit}. */
    int firstMatch(Key key, BitSet admitted, int limit) {
        if (root.children.length == 0) {
            return limit;
        }
        String text = key.text();
        int first = limit;
        for (int start = 0; start < text.length(); start++) {
            Node node = root;
            for (int i = start; i < text.length() && (node = node.child(text.charAt(i))) != null; i++) {
                for (int e = 0; e < node.entries.size(); e++) {
                    Entry entry = node.entries.get(e);
                    if (entry.position < first && admitted.get(entry.position) && entry.glob.matches(text)) {
                        first = entry.position;
                    }
                }
            }
        }
        return first;
    }

    private record Entry(Glob glob, int position) {}

    private static final class Node {
        final List<Entry> entries = new ArrayList<>();
        String labels = "";
        Node[] children = {};

        @Nullable
        Node child(char label) {
            int index = labels.indexOf(label);
            return index < 0 ? null : children[index];
        }

        Node childOrNew(char label) {
            Node child = child(label);
            if (child == null) {
                child = new Node();
                labels += label;
                children = Arrays.copyOf(children, labels.length());
                children[children.length - 1] = child;
            }
            return child;
        }
    }
}
