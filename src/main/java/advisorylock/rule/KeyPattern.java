package advisorylock.rule;

import advisorylock.lock.Key;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A rule's {@code key}, as each engine would show what it describes. */
public final class KeyPattern {
    private static final String PART = "\\s*+([-+]?[\\d*]++)\\s*+";
    private static final Pattern FROM_SOURCE_CODE = Pattern.compile(
            "(?i)-?(0x[\\da-f_]+|\\d{1,3}([_,]\\d{3})+|\\d+[ln]|\\d+\\.0|\\d\\.\\d+e\\+?\\d+)|\\[[-\\d,\\s]+]|hashtext\\w*\\(.*\\)");
    private static final Pattern NUMERIC = Pattern.compile("\\(?" + PART + "(?:," + PART + ")?\\)?");

    public static final KeyPattern ANY = new KeyPattern("*");

    /** For a rule that only changes the values of a name which is given elsewhere. */
    public static final KeyPattern NONE = new KeyPattern();

    private final Map<Key.Form, Glob> globs = new EnumMap<>(Key.Form.class);
    private final Set<Key> keys = new HashSet<>();
    private final Set<Key> hashes = new HashSet<>();
    private @Nullable String whyNotOnPostgres;

    private KeyPattern() {}

    public KeyPattern(String text) {
        this(text, NameHashes::of);
    }

    /** On PostgreSQL, a text stands for the server's own hashes of it, and for the keys that the function derives. */
    KeyPattern(String text, Function<String, List<Key>> derivation) {
        addName(Key.Form.FOLDED_NAME, MysqlNames.onMysql(text));
        addName(Key.Form.CUT_NAME, MysqlNames.onMariadb(text));
        globs.put(Key.Form.SERVICE, new Glob(text));
        addNumbers(text, derivation);
        keys.addAll(hashes);
    }

    private void addName(Key.Form form, String shown) {
        Glob glob = new Glob(shown);
        if (glob.isLiteral()) {
            keys.add(Key.named(form, shown));
        } else {
            globs.put(form, glob);
        }
    }

    private void addNumbers(String text, Function<String, List<Key>> derivation) {
        Matcher numeric = NUMERIC.matcher(text);
        if (!numeric.matches()) {
            if (FROM_SOURCE_CODE.matcher(text).matches()) {
                whyNotOnPostgres =
                        "this would be hashed as text; write a PostgreSQL key in plain decimal, a pair as \"1,2\", and hashtext('job') as job";
            } else if (text.contains("*")) {
                whyNotOnPostgres = "PostgreSQL keeps only the hash of a text key, so a wildcard cannot match it";
            } else {
                hashes.add(Key.number(HashText.hash(text)));
                hashes.add(Key.number(HashText.extended(text)));
                hashes.addAll(derivation.apply(text));
            }
            return;
        }
        String first = numeric.group(1);
        String second = numeric.group(2);
        try {
            if (text.contains("*")) {
                Glob glob = new Glob(second == null ? first : half(first) + "," + half(second));
                globs.put(second == null ? Key.Form.NUMBER : Key.Form.PAIR, glob);
                if (second == null && glob.matchesEverything()) {
                    globs.put(Key.Form.PAIR, glob);
                    globs.put(Key.Form.EXTENSION, glob);
                }
            } else {
                keys.add(
                        second == null
                                ? Key.number(Long.parseLong(first))
                                : Key.pair(Integer.parseInt(first), Integer.parseInt(second)));
            }
        } catch (NumberFormatException e) {
            whyNotOnPostgres = second == null
                    ? "a PostgreSQL key is a signed 64-bit number, and this one is out of range"
                    : "each half of a PostgreSQL pair is a signed 32-bit number (pg_locks shows -1 as 4294967295)";
        }
    }

    private static String half(String text) {
        return text.contains("*") ? text : Integer.toString(Integer.parseInt(text));
    }

    /** Why this can match nothing on PostgreSQL, if so. */
    public Optional<String> whyNotOnPostgres() {
        return Optional.ofNullable(whyNotOnPostgres);
    }

    /** The PostgreSQL keys that a text stands for. */
    public Set<Key> hashes() {
        return hashes;
    }

    boolean matchesNothing() {
        return globs.isEmpty();
    }

    /** The keys that it names outright. */
    Set<Key> keys() {
        return keys;
    }

    /** What the text of any other key must match, by form. */
    Map<Key.Form, Glob> globs() {
        return globs;
    }

    boolean matchesEvery(Key.Form form) {
        Glob glob = globs.get(form);
        return glob != null && glob.matchesEverything();
    }

    /** Whether this matches every key of the form that the other does. */
    boolean covers(KeyPattern other, Key.Form form) {
        Glob mine = globs.get(form);
        Glob theirs = other.globs.get(form);
        if (theirs != null) {
            return mine != null && mine.covers(theirs);
        }
        for (Key key : other.keys) {
            if (key.form() == form && !keys.contains(key) && (mine == null || !mine.matches(key.text()))) {
                return false;
            }
        }
        return true;
    }
}
