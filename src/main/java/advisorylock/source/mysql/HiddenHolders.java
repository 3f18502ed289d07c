package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.rule.Rules;
import advisorylock.source.mysql.PerformanceSchema.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds holders that the Performance Schema does not show, because it was off or full when they took their locks. They
 * can only be asked for by name, and the names at hand are those that are waited for and those in the user's rules.
 */
final class HiddenHolders {
    private static final int MOST_NAMES = 1_200;

    /** A lock that is taken and released in a loop can slip past a scan, but hardly past this many. */
    private static final int CONFIRMATIONS = 5;

    /** A name that the server says a connection holds, though scans do not show it. */
    record Hold(Key key, long connectionId) {}

    private Set<Hold> known = Set.of();
    private @Nullable Rules askedFor;

    /** After a time in which locks may have been taken unseen. */
    void lookAgain() {
        askedFor = null;
    }

    @SuppressWarnings("ReferenceEquality") // each reload makes new rules
    List<Hold> find(Connection connection, ConnectionInfo info, LockScan scan, Rules rules, boolean recordsAreLost)
            throws SQLException {
        if (scan.isTruncated()) {
            return List.of();
        }
        Set<Key> names = new LinkedHashSet<>();
        known.forEach(hold -> names.add(hold.key));
        if (askedFor != rules || recordsAreLost) {
            rules.exactNames(info.nameForm()).forEach(name -> names.add(Key.named(info.nameForm(), name)));
        }
        scan.pending().forEach(wait -> names.add(wait.grant().key()));
        Set<Hold> found = holdersOf(
                connection,
                names.stream()
                        .filter(key -> key.form() == info.nameForm() && isAskable(key) && !scan.showsHolderOf(key))
                        .limit(MOST_NAMES)
                        .toList());

        Set<Hold> suspects = new HashSet<>(found);
        suspects.removeAll(known);
        found.removeAll(suspects);
        for (int round = 0; round < CONFIRMATIONS && !suspects.isEmpty(); round++) {
            List<Key> keys = suspects.stream().map(Hold::key).toList();
            info.schema()
                    .select(
                            connection,
                            Table.METADATA_LOCKS,
                            "OBJECT_NAME",
                            "OBJECT_TYPE = 'USER LEVEL LOCK' AND LOCK_STATUS = 'GRANTED' AND OBJECT_NAME IN ("
                                    + list(keys, "", "") + ")",
                            row -> suspects.removeIf(hold -> hold.key.name().equals(row.text(1))));
            suspects.retainAll(holdersOf(connection, keys));
        }
        found.addAll(suspects);
        known = found;
        askedFor = rules;
        return List.copyOf(found);
    }

    /** A name that the server would not take fails the whole statement. */
    private static boolean isAskable(Key key) {
        String name = key.name();
        return !key.isAmbiguous()
                && !name.isEmpty()
                && name.length() <= Key.SHOWN_CHARACTERS
                && name.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c));
    }

    private static Set<Hold> holdersOf(Connection connection, List<Key> keys) throws SQLException {
        Set<Hold> holds = new LinkedHashSet<>();
        if (!keys.isEmpty()) {
            PerformanceSchema.query(connection, "SELECT " + list(keys, "IS_USED_LOCK(", ")"), row -> {
                for (int i = 0; i < keys.size(); i++) {
                    if (row.number(i + 1) != 0) {
                        holds.add(new Hold(keys.get(i), row.number(i + 1)));
                    }
                }
            });
        }
        return holds;
    }

    /** In hexadecimal, a name stays text whatever the server's SQL mode. */
    private static String list(List<Key> keys, String before, String after) {
        return keys.stream()
                .map(key -> before + "_utf8mb4 X'"
                        + HexFormat.of().formatHex(key.name().getBytes(UTF_8)) + "'" + after)
                .collect(Collectors.joining(", "));
    }

    static Problem problem() {
        return new Problem(
                Problem.Reason.INSTRUMENTATION,
                "a lock was taken while the Performance Schema was not recording locks, so others may be missing too",
                "This clears when such locks are released. Restart the applications that have been connected since then, or the server.");
    }
}
