package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.rule.Rules;
import java.sql.Connection;
import java.sql.SQLException;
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
    private static final int NAMES_PER_QUERY = 200;

    /** A name that the server said a connection holds, though the scan before did not show it. */
    record Hold(Key key, long connectionId) {}

    private Set<Hold> suspected = Set.of();
    private Set<LockScan.Row> waitingForNobody = Set.of();
    private @Nullable Rules askedFor;

    /** After a time in which locks may have been taken unseen. */
    void lookAgain() {
        askedFor = null;
    }

    /** Only holds found twice running are returned: once may just mean that the lock was taken after the scan. */
    @SuppressWarnings("ReferenceEquality") // each reload makes new rules
    List<Hold> find(Connection connection, Login login, LockScan scan, Rules rules, boolean recordsAreLost)
            throws SQLException {
        if (scan.isTruncated()) {
            return List.of();
        }
        Set<Key> names = new LinkedHashSet<>();
        suspected.forEach(hold -> names.add(hold.key));
        Set<LockScan.Row> waiting = scan.pending().stream()
                .filter(wait -> !scan.showsHolderOf(wait.grant().key()))
                .collect(Collectors.toSet());
        waiting.stream()
                .filter(waitingForNobody::contains)
                .forEach(wait -> names.add(wait.grant().key()));
        waitingForNobody = waiting;
        if (askedFor != rules || recordsAreLost) {
            rules.exactNames(login.nameForm()).forEach(name -> names.add(Key.named(login.nameForm(), name)));
            askedFor = rules;
        }
        List<Key> unshown = names.stream()
                .filter(key -> key.form() == login.nameForm() && isAskable(key) && !scan.showsHolderOf(key))
                .toList();

        Set<Hold> found = new LinkedHashSet<>();
        for (int from = 0; from < unshown.size(); from += NAMES_PER_QUERY) {
            ask(connection, unshown.subList(from, Math.min(unshown.size(), from + NAMES_PER_QUERY)), found);
        }
        List<Hold> confirmed = found.stream().filter(suspected::contains).toList();
        suspected = found;
        return confirmed;
    }

    /** A name that the server would not take fails the whole statement. */
    private static boolean isAskable(Key key) {
        String name = key.name();
        return !key.isAmbiguous()
                && !name.isEmpty()
                && name.length() <= Key.SHOWN_CHARACTERS
                && name.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c));
    }

    private static void ask(Connection connection, List<Key> keys, Set<Hold> found) throws SQLException {
        // In hexadecimal, a name stays text whatever the server's SQL mode.
        String calls = keys.stream()
                .map(key -> "IS_USED_LOCK(_utf8mb4 X'"
                        + HexFormat.of().formatHex(key.name().getBytes(UTF_8)) + "')")
                .collect(Collectors.joining(", "));
        Schema.query(connection, "SELECT " + calls, row -> {
            for (int i = 0; i < keys.size(); i++) {
                if (row.number(i + 1) != 0) {
                    found.add(new Hold(keys.get(i), row.number(i + 1)));
                }
            }
        });
    }

    static Problem problem() {
        return new Problem(
                Problem.Reason.INSTRUMENTATION,
                "a lock was taken while the Performance Schema was not recording locks, so others may be missing too",
                "This clears when such locks are released. Restart the applications that have been connected since then, or the server.");
    }
}
