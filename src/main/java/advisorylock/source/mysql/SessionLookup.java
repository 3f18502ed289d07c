package advisorylock.source.mysql;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Evidence;
import advisorylock.lock.Identity;
import advisorylock.source.mysql.PerformanceSchema.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads about the sessions that hold or wait for locks. The costly tables are read only for those with news. */
final class SessionLookup {

    /** By thread. Without a clock, which is the timer of our own running statement, no statement is of use. */
    record Details(Map<Long, SessionDetails> byThread, Map<Long, String> digests, boolean hasClock) {}

    /** What is kept about a thread between samples. Its newest grant had an order of {@code order}. */
    private record Memory(long order, boolean provedAge, String application, String digest) {}

    private record ThreadRow(
            long connectionId,
            String user,
            String host,
            String database,
            String command,
            long seconds,
            boolean instrumented) {}

    private record StatementRow(long thread, long event, long endEvent, long start, long end, String digest) {}

    private Map<Long, Memory> remembered = new HashMap<>();

    void forget() {
        remembered = new HashMap<>();
    }

    Details read(
            Connection connection,
            ConnectionInfo info,
            LockScan scan,
            List<HiddenHolders.Hold> hidden,
            boolean statementsRecorded)
            throws SQLException {
        PerformanceSchema schema = info.schema();
        Map<Long, Long> newestOrder = new HashMap<>();
        scan.pending().forEach(row -> newestOrder.put(row.thread(), 0L));
        scan.grants()
                .forEach((holder, grants) -> newestOrder.merge(
                        holder.thread(), Acquisition.newest(grants).order(), Math::max));
        long own = info.thread(connection);
        Set<Long> wanted = new HashSet<>(newestOrder.keySet());
        wanted.add(own);

        Map<Long, ThreadRow> threads = new HashMap<>();
        String hiddenOnes = hidden.isEmpty()
                ? ""
                : " OR "
                        + PerformanceSchema.in(
                                "PROCESSLIST_ID",
                                hidden.stream()
                                        .map(HiddenHolders.Hold::connectionId)
                                        .toList());
        if (!newestOrder.isEmpty() || !hidden.isEmpty()) {
            schema.select(
                    connection,
                    Table.THREADS,
                    PerformanceSchema.THREAD_COLUMNS,
                    PerformanceSchema.in("THREAD_ID", wanted) + hiddenOnes,
                    row -> threads.put(
                            row.number(1),
                            new ThreadRow(
                                    row.number(2),
                                    row.text(3),
                                    row.text(4),
                                    row.text(5),
                                    row.text(6),
                                    row.number(7),
                                    "YES".equals(row.text(8)))));
            threads.remove(own);
        }
        Map<Long, String> applications = applications(connection, schema, threads);

        List<StatementRow> statements = new ArrayList<>();
        if (statementsRecorded) {
            List<Long> withNews = threads.keySet().stream()
                    .filter(thread -> hasNews(thread, newestOrder.getOrDefault(thread, 0L)))
                    .toList();
            if (!withNews.isEmpty()) {
                readStatements(connection, schema, Table.EVENTS_STATEMENTS_HISTORY, withNews, statements);
            }
            readStatements(connection, schema, Table.EVENTS_STATEMENTS_CURRENT, wanted, statements);
        }
        Optional<Long> now = statements.stream()
                .filter(row -> row.thread == own && row.endEvent == 0)
                .map(StatementRow::end)
                .findFirst();
        Map<Long, List<SessionDetails.Statement>> timed = new HashMap<>();
        now.ifPresent(clock -> statements.forEach(row -> timed.computeIfAbsent(row.thread, thread -> new ArrayList<>())
                .add(new SessionDetails.Statement(
                        row.event,
                        row.endEvent,
                        EventTimer.between(row.start, clock),
                        EventTimer.between(row.end, clock),
                        row.digest))));

        Details details = new Details(new HashMap<>(), new HashMap<>(), now.isPresent());
        Map<Long, Memory> next = new HashMap<>();
        threads.forEach((thread, row) -> {
            Memory before = remembered.get(thread);
            String application = applications.getOrDefault(row.connectionId, before == null ? "" : before.application);
            SessionDetails owner = new SessionDetails(
                    row.connectionId,
                    new Identity(row.database, row.user, application, row.host),
                    row.command,
                    row.seconds,
                    row.instrumented ? timed.getOrDefault(thread, List.of()) : List.of());
            String digest = owner.latestDigest().isEmpty()
                            && before != null
                            && !owner.statements().isEmpty()
                    ? before.digest
                    : owner.latestDigest();
            long order = newestOrder.getOrDefault(thread, 0L);
            details.byThread.put(thread, owner);
            details.digests.put(thread, digest);
            next.put(
                    thread,
                    new Memory(
                            order,
                            order == 0
                                    || owner.evidence(order, Evidence.UNBOUNDED).atLeastNanos() > 0,
                            application,
                            digest));
        });
        remembered = schema.isDenied(Table.SESSION_CONNECT_ATTRS) ? new HashMap<>() : next;
        return details;
    }

    private boolean hasNews(long thread, long order) {
        Memory before = remembered.get(thread);
        return order != 0 && (before == null || before.order != order || !before.provedAge);
    }

    /** By connection id, for the sessions that are new. */
    private Map<Long, String> applications(
            Connection connection, PerformanceSchema schema, Map<Long, ThreadRow> threads) throws SQLException {
        List<Long> unknown = threads.entrySet().stream()
                .filter(thread -> !remembered.containsKey(thread.getKey()))
                .map(thread -> thread.getValue().connectionId)
                .toList();
        Map<Long, String> applications = new HashMap<>();
        if (!unknown.isEmpty()) {
            schema.select(
                    connection,
                    Table.SESSION_CONNECT_ATTRS,
                    "PROCESSLIST_ID, ATTR_VALUE",
                    "ATTR_NAME = 'program_name' AND " + PerformanceSchema.in("PROCESSLIST_ID", unknown),
                    row -> applications.put(row.number(1), row.text(2)));
        }
        return applications;
    }

    private static void readStatements(
            Connection connection,
            PerformanceSchema schema,
            Table table,
            Collection<Long> threads,
            List<StatementRow> into)
            throws SQLException {
        schema.select(
                connection,
                table,
                PerformanceSchema.STATEMENT_COLUMNS,
                PerformanceSchema.in("THREAD_ID", threads),
                row -> {
                    // An instrument that is not timed leaves its timers NULL.
                    if (!row.isNull(4) && !row.isNull(5)) {
                        into.add(new StatementRow(
                                row.number(1),
                                row.number(2),
                                row.number(3),
                                row.number(4),
                                row.number(5),
                                row.text(6)));
                    }
                });
    }
}
