package advisorylock.source.mysql;

import static advisorylock.source.mysql.PerformanceSchema.in;
import static advisorylock.source.mysql.PerformanceSchema.text;
import static java.util.Objects.requireNonNull;

import advisorylock.lock.Activity;
import advisorylock.lock.Evidence;
import advisorylock.lock.Identity;
import advisorylock.lock.SqlText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads about the sessions that matter to a sample. The costly tables are read only for those that have changed. */
final class SessionLookup {
    private static final String FINISHED_GET_LOCK =
            "(END_EVENT_ID IS NOT NULL AND DIGEST_TEXT LIKE 'SELECT `GET_LOCK`%')";

    /**
     * The sessions to read about.
     *
     * @param newestOrders by thread, the order of its newest lock; 0 if it holds none
     * @param connectionIds further sessions, whose threads are not known
     * @param findTryLocks whether to return the latest statement of every session that last called GET_LOCK
     * @param historyOfAll whether to read the history of new sessions that hold no lock, since a ping hides a statement
     */
    record Wanted(Map<Long, Long> newestOrders, List<Long> connectionIds, boolean findTryLocks, boolean historyOfAll) {}

    /** Both by thread. A session that has disconnected is missing. */
    record Found(Map<Long, SessionDetails> sessions, Map<Long, List<RecentStatements.Statement>> statements) {}

    private record ThreadRow(
            long connectionId, Identity who, String command, long commandSeconds, boolean instrumented) {
        static ThreadRow of(ResultSet row) throws SQLException {
            return new ThreadRow(
                    row.getLong(2),
                    new Identity(text(row, 5), text(row, 3), "", text(row, 4)),
                    text(row, 6),
                    row.getLong(7),
                    text(row, 8).equals("YES"));
        }
    }

    /** What is kept of a session until the next sample. */
    private record Known(SessionDetails details, long newestOrder, boolean ageIsProved, boolean applicationIsRead) {}

    private final Map<Long, Known> known = new HashMap<>();
    private boolean statementsAreTimed;

    /** As of the latest sample that read any statement. */
    boolean statementsAreTimed() {
        return statementsAreTimed;
    }

    void forgetAllBut(Set<Long> threads) {
        known.keySet().retainAll(threads);
    }

    Found read(Instruments instruments, Wanted wanted) throws SQLException {
        ConnectionInfo info = instruments.info();
        PerformanceSchema schema = info.schema();
        Map<Long, ThreadRow> threads = readThreads(schema, wanted);
        Map<Long, String> applications = readApplications(schema, threads);

        long ownThread = info.ownThread();
        StatementRows rows = new StatementRows(info.engine(), ownThread);
        // With nobody to ask about, the only question is whether timing works, and a yes is not asked for again.
        if (instruments.recordsStatements() && (!threads.isEmpty() || wanted.findTryLocks || !statementsAreTimed)) {
            List<Long> changed = new ArrayList<>(threads.keySet());
            changed.removeIf(thread -> !needsHistory(thread, wanted));
            if (!changed.isEmpty()) {
                schema.select(Privilege.PAST_STATEMENTS, in("THREAD_ID", changed), rows::add);
            }
            List<Long> current = new ArrayList<>(threads.keySet());
            current.add(ownThread);
            schema.select(
                    Privilege.CURRENT_STATEMENTS,
                    in("THREAD_ID", current) + (wanted.findTryLocks ? " OR " + FINISHED_GET_LOCK : ""),
                    rows::add);
            statementsAreTimed = rows.areTimed();
        }
        Map<Long, List<RecentStatements.Statement>> statements = rows.byThread();
        Map<Long, RecentStatements> recent = new HashMap<>();
        threads.forEach((thread, row) -> recent.put(
                thread,
                new RecentStatements(
                        row.instrumented ? statements.getOrDefault(thread, List.of()) : List.of(),
                        row.commandSeconds)));
        Map<Long, Long> transactionAges =
                instruments.recordsTransactions() ? readTransactionAges(schema, recent) : Map.of();

        Map<Long, SessionDetails> sessions = new HashMap<>();
        threads.forEach((thread, row) -> {
            Known before = known.get(thread);
            RecentStatements latest = requireNonNull(recent.get(thread));
            String application = applications.getOrDefault(
                    row.connectionId,
                    before == null ? "" : before.details.identity().application());
            SqlText digest = latest.latestDigest();
            SessionDetails details = new SessionDetails(
                    thread,
                    row.connectionId,
                    new Identity(row.who.database(), row.who.user(), application, row.who.client()),
                    row.command,
                    transactionAges.getOrDefault(thread, Activity.NO_TRANSACTION_AGE),
                    digest.isEmpty() && before != null && latest.latestEvent() != 0 ? before.details.digest() : digest,
                    latest);
            sessions.put(thread, details);
            remember(details, wanted.newestOrders.getOrDefault(thread, 0L), !schema.isDenied(Privilege.ATTRIBUTES));
        });
        return new Found(sessions, statements);
    }

    private void remember(SessionDetails details, long newestOrder, boolean applicationIsRead) {
        Known before = known.get(details.thread());
        boolean ageIsProved = (before != null && before.newestOrder == newestOrder && before.ageIsProved)
                || details.recent().evidence(newestOrder, Evidence.UNBOUNDED).atLeastNanos() > 0;
        known.put(details.thread(), new Known(details, newestOrder, ageIsProved, applicationIsRead));
    }

    /** The history proves the age of a new lock. */
    private boolean needsHistory(long thread, Wanted wanted) {
        Known before = known.get(thread);
        long newestOrder = wanted.newestOrders.getOrDefault(thread, 0L);
        return before == null
                ? newestOrder != 0 || wanted.historyOfAll
                : newestOrder != 0 && (before.newestOrder != newestOrder || !before.ageIsProved);
    }

    private static Map<Long, ThreadRow> readThreads(PerformanceSchema schema, Wanted wanted) throws SQLException {
        Map<Long, ThreadRow> threads = new HashMap<>();
        if (!wanted.newestOrders.isEmpty() || !wanted.connectionIds.isEmpty()) {
            schema.select(
                    Privilege.THREADS,
                    in("THREAD_ID", wanted.newestOrders.keySet()) + " OR " + in("PROCESSLIST_ID", wanted.connectionIds),
                    row -> threads.put(row.getLong(1), ThreadRow.of(row)));
        }
        return threads;
    }

    /** By connection id, for the sessions that are new. */
    private Map<Long, String> readApplications(PerformanceSchema schema, Map<Long, ThreadRow> threads)
            throws SQLException {
        List<Long> unread = new ArrayList<>();
        threads.forEach((thread, row) -> {
            Known before = known.get(thread);
            if (before == null || !before.applicationIsRead) {
                unread.add(row.connectionId);
            }
        });
        Map<Long, String> applications = new HashMap<>();
        if (!unread.isEmpty()) {
            String condition = "ATTR_NAME = 'program_name' AND " + in("PROCESSLIST_ID", unread);
            schema.select(
                    Privilege.ATTRIBUTES,
                    condition,
                    row -> applications.put(row.getLong("PROCESSLIST_ID"), text(row, row.findColumn("ATTR_VALUE"))));
        }
        return applications;
    }

    /** By thread. A session that was idle outside a transaction, and has run nothing since, is not asked about. */
    private Map<Long, Long> readTransactionAges(PerformanceSchema schema, Map<Long, RecentStatements> recent)
            throws SQLException {
        List<Long> threads = new ArrayList<>();
        recent.forEach((thread, latest) -> {
            Known before = known.get(thread);
            if (before == null
                    || !before.details.isIdle()
                    || before.details.transactionAgeNanos() != Activity.NO_TRANSACTION_AGE
                    || before.details.recent().latestEvent() != latest.latestEvent()) {
                threads.add(thread);
            }
        });
        Map<Long, Long> ages = new HashMap<>();
        if (!threads.isEmpty()) {
            String condition = "STATE = 'ACTIVE' AND TIMER_WAIT IS NOT NULL AND " + in("THREAD_ID", threads);
            schema.select(Privilege.TRANSACTIONS, condition, row -> {
                long thread = row.getLong(1);
                EventTimer.nanosBetween(0, EventTimer.parse(row.getString(3))).ifPresent(age -> ages.put(thread, age));
            });
        }
        return ages;
    }
}
