package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.rule.Rules;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds holders that the Performance Schema does not show, because it was off or full when they took their locks. The
 * server can be asked only by name, so this tries the names that are waited for and those in the user's rules.
 */
final class HiddenHolders {
    private static final int MAX_NAMES = 1_200;

    /** A lock that is taken and released in a loop can slip past one scan, but hardly past this many. */
    private static final int CONFIRMATIONS = 5;

    /** A name that the server says a connection holds, though scans do not show it. */
    record Hold(Key key, long connectionId) {}

    private Set<Hold> known = Set.of();
    private @Nullable Rules checkedRules;

    /** Has the rules' names tried again, after a time in which locks may have been taken unseen. */
    void checkRulesAgain() {
        checkedRules = null;
    }

    @SuppressWarnings("ReferenceEquality") // each reload makes new rules
    List<Hold> find(ConnectionInfo info, LockScan scan, Rules rules, boolean lostRecords) throws SQLException {
        if (scan.isTruncated()) {
            return List.of();
        }
        Set<Key> names = new LinkedHashSet<>();
        known.forEach(hold -> names.add(hold.key));
        if (checkedRules != rules || lostRecords) {
            rules.exactNames(info.nameForm()).forEach(name -> names.add(Key.named(info.nameForm(), name)));
        }
        names.addAll(scan.waitedFor());
        names.removeIf(key -> key.form() != info.nameForm() || !isValidName(key));
        Set<Hold> found = holdersOf(info, List.copyOf(scan.withoutHolder(names)));

        Set<Hold> suspects = new HashSet<>(found);
        suspects.removeAll(known);
        found.removeAll(suspects);
        for (int round = 0; round < CONFIRMATIONS && !suspects.isEmpty(); round++) {
            List<Key> keys = suspects.stream().map(Hold::key).toList();
            String granted = "OBJECT_TYPE = 'USER LEVEL LOCK' AND LOCK_STATUS = 'GRANTED' AND OBJECT_NAME IN ("
                    + sqlList(keys, "", "") + ")";
            Set<String> shown =
                    new HashSet<>(info.schema().list(Privilege.LOCKS, "OBJECT_NAME", granted, row -> row.getString(1)));
            suspects.removeIf(hold -> shown.contains(hold.key.name()));
            suspects.retainAll(holdersOf(info, keys));
        }
        found.addAll(suspects);
        known = found;
        checkedRules = rules;
        return List.copyOf(found);
    }

    /** A name that the server would not take fails the whole statement. */
    private static boolean isValidName(Key key) {
        String name = key.name();
        return !key.isAmbiguous()
                && !name.isEmpty()
                && name.length() <= Key.SHOWN_CHARACTERS
                && name.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c));
    }

    private static Set<Hold> holdersOf(ConnectionInfo info, List<Key> names) throws SQLException {
        List<Key> keys = names.subList(0, Math.min(names.size(), MAX_NAMES));
        Set<Hold> holds = new LinkedHashSet<>();
        if (!keys.isEmpty()) {
            info.schema().query("SELECT " + sqlList(keys, "IS_USED_LOCK(", ")"), row -> {
                for (int i = 0; i < keys.size(); i++) {
                    if (row.getLong(i + 1) != 0) {
                        holds.add(new Hold(keys.get(i), row.getLong(i + 1)));
                    }
                }
            });
        }
        return holds;
    }

    /** Names are written in hexadecimal, so that none can be read as SQL. */
    private static String sqlList(List<Key> keys, String before, String after) {
        return keys.stream()
                .map(key -> before + "_utf8mb4 X'"
                        + HexFormat.of().formatHex(key.name().getBytes(UTF_8)) + "'" + after)
                .collect(Collectors.joining(", "));
    }

    static Problem problem() {
        return new Problem(
                Problem.Reason.INSTRUMENTATION,
                "a lock was taken while the Performance Schema was not recording locks, so others may be missing too",
                "This clears once those locks are released. To hurry that, restart the applications that were connected before recording was switched on.");
    }
}
