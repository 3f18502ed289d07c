package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import advisorylock.lock.Engine;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Refusal;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import advisorylock.lock.TryLockCall;
import advisorylock.rule.MysqlNames;
import advisorylock.source.mysql.RecentStatements.Statement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Proves that a session's GET_LOCK was refused. The server does not record the result, so the proof has three parts: the
 * session's latest statement is a bare call, that call had ended before the scan of the locks began, and the scan does
 * not show the session with the lock.
 */
final class RefusalFinder {
    private static final long MAX_AGE_NANOS = TimeUnit.MINUTES.toNanos(10);
    private static final int MAX_NAME_BYTES_ON_MARIADB = 192;

    private final ConnectionInfo info;
    private final LockScan scan;

    /** By thread, the calls that look refused at a first reading. */
    private final Map<Long, Statement> calls = new LinkedHashMap<>();

    /** The statements were read after the scan, and at most {@code sinceScanNanos} after its start. */
    RefusalFinder(ConnectionInfo info, LockScan scan, Map<Long, List<Statement>> statements, long sinceScanNanos) {
        this.info = info;
        this.scan = scan;
        statements.forEach((thread, rows) -> {
            Statement latest = Collections.max(rows, Comparator.comparingLong(Statement::event));
            long endedAgo = latest.endedAgo().orElse(0);
            if (!latest.isRunning()
                    && endedAgo > sinceScanNanos
                    && endedAgo < MAX_AGE_NANOS
                    && !tookALockIn(thread, latest)
                    && TryLockCall.parse(latest.digest()).isPresent()
                    && (heldBy(thread) == null || !info.schema().isDenied(Privilege.STATEMENT_TEXT))) {
                calls.put(thread, latest);
            }
        });
    }

    /** The threads that must be read again for {@link #confirm}. */
    Set<Long> suspects() {
        return calls.keySet();
    }

    /**
     * The second reading must show the same statement, since the first may have caught a row while it was overwritten.
     * Where the scan may have missed locks, a refusal stands only if another session is shown with its key.
     */
    List<Refusal> confirm(Map<Long, SessionDetails> reread, boolean locksMayBeMissing) throws SQLException {
        calls.entrySet().removeIf(call -> !isStillLatest(call.getValue(), reread.get(call.getKey())));
        Map<Long, SqlText> texts = readTexts();
        List<Refusal> refusals = new ArrayList<>();
        calls.forEach((thread, statement) -> {
            Optional<TryLockCall> call = TryLockCall.parse(texts.getOrDefault(thread, statement.digest()));
            Optional<String> name = call.flatMap(TryLockCall::name);
            Key key = name.map(this::shownKey).orElse(null);
            if (call.isPresent() && name.map(this::isValidName).orElse(true) && !mayHold(thread, key)) {
                Session session = requireNonNull(reread.get(thread)).toSession(false);
                long ageNanos = statement.endedAgo().orElse(0);
                refusals.add(new Refusal(session, info.nameForm(), key, Mode.EXCLUSIVE, ageNanos, 0));
            }
        });
        if (locksMayBeMissing) {
            refusals.removeIf(refusal -> refusal.key() == null);
            Set<Key> notShown =
                    scan.withoutHolder(refusals.stream().map(Refusal::key).toList());
            refusals.removeIf(refusal -> notShown.contains(refusal.key()));
        }
        return refusals;
    }

    private static boolean isStillLatest(Statement call, @Nullable SessionDetails session) {
        return session != null
                && session.isIdle()
                && session.recent().latestEvent() == call.event()
                && call.endedAgo().orElse(0) <= session.recent().idleAtMostNanos();
    }

    /** By thread, the calls with their literals. Empty without the optional privilege. */
    private Map<Long, SqlText> readTexts() throws SQLException {
        Map<Long, SqlText> texts = new HashMap<>();
        if (calls.isEmpty()) {
            return texts;
        }
        Set<Long> unchanged = new HashSet<>();
        // The condition keeps the text of any later statement on the server.
        String sameCalls = calls.entrySet().stream()
                .map(call -> "(" + call.getKey() + ", " + call.getValue().event() + ")")
                .collect(Collectors.joining(", ", "(THREAD_ID, EVENT_ID) IN (", ")"));
        info.schema().select(Privilege.STATEMENT_TEXT, sameCalls, row -> {
            unchanged.add(row.getLong(1));
            if (row.getString(3) != null) {
                texts.put(row.getLong(1), new SqlText(row.getString(3), info.engine()));
            }
        });
        if (!info.schema().isDenied(Privilege.STATEMENT_TEXT)) {
            calls.keySet().retainAll(unchanged);
        }
        return texts;
    }

    private LockScan.@Nullable Held heldBy(long thread) {
        return scan.held().get(new Holder(thread, Mode.EXCLUSIVE, info.nameForm()));
    }

    private boolean tookALockIn(long thread, Statement statement) {
        LockScan.Held held = heldBy(thread);
        return held != null && held.locks().newestOrder() > statement.event();
    }

    /** A call for a name that the session already holds succeeds, and leaves no trace. */
    private boolean mayHold(long thread, @Nullable Key key) {
        LockScan.Held held = heldBy(thread);
        return held != null
                && (key == null
                        || held.omitted() > 0
                        || held.locks().stream()
                                .anyMatch(lock ->
                                        lock.key().equals(key) || lock.key().isAmbiguous()));
    }

    /** With any other name the call fails, which is no refusal. */
    private boolean isValidName(String name) {
        return !name.isEmpty()
                && (info.engine() == Engine.MARIADB
                        ? name.getBytes(UTF_8).length <= MAX_NAME_BYTES_ON_MARIADB
                        : name.length() <= Key.SHOWN_CHARACTERS
                                && name.codePoints().allMatch(Character::isBmpCodePoint));
    }

    private Key shownKey(String name) {
        String shown = info.engine() == Engine.MARIADB ? MysqlNames.onMariadb(name) : MysqlNames.onMysql(name);
        return Key.named(info.nameForm(), shown.substring(0, Math.min(shown.length(), Key.SHOWN_CHARACTERS)));
    }
}
