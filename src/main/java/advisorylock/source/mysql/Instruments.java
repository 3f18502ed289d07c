package advisorylock.source.mysql;

import advisorylock.lock.Engine;
import advisorylock.lock.Problem;
import advisorylock.source.mysql.PerformanceSchema.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which parts of the Performance Schema are switched off, and how to switch them on. */
final class Instruments {
    private static final String LOCK_INSTRUMENT = "wait/lock/metadata/sql/mdl";
    private static final String LOCK_OPTION = "performance_schema_instrument='" + LOCK_INSTRUMENT + "=ON'";
    private static final String GLOBAL = "global_instrumentation";
    private static final String HISTORY = "events_statements_history";
    private static final List<String> CONSUMERS =
            List.of(GLOBAL, "thread_instrumentation", "events_statements_current", HISTORY);
    private static final List<String> STATEMENT_CONSUMERS = CONSUMERS.subList(2, CONSUMERS.size());
    private static final String ADVICE =
            "Run the SQL as an administrator, and add the server options so that it lasts past a restart.";

    private final ConnectionInfo info;
    private final List<String> consumersOff;

    private Instruments(ConnectionInfo info, List<String> consumersOff) {
        this.info = info;
        this.consumersOff = consumersOff;
    }

    static Instruments read(Connection connection, ConnectionInfo info) throws SQLException {
        Set<String> off = new HashSet<>();
        info.schema().select(connection, Table.SETUP_CONSUMERS, "NAME", "ENABLED = 'NO'", row -> off.add(row.text(1)));
        return new Instruments(info, CONSUMERS.stream().filter(off::contains).toList());
    }

    /** Otherwise event ids freeze, and old statement rows would prove ages that are false. */
    boolean recordsStatements() {
        return consumersOff.stream().allMatch(HISTORY::equals);
    }

    /** For when the scan did not even show its own lock. */
    void explainBlindness(Connection connection, List<Problem> problems) throws SQLException {
        if (!info.isPerformanceSchemaOn()) {
            List<String> options = new ArrayList<>(List.of("performance_schema=ON", LOCK_OPTION));
            options.addAll(consumerOptions(STATEMENT_CONSUMERS));
            problems.add(new Problem(
                    Problem.Reason.INSTRUMENTATION,
                    "performance_schema is off, so no lock can be seen",
                    "Add the server options, and restart the server.",
                    List.of(),
                    options));
            return;
        }
        PerformanceSchema schema = info.schema();
        List<String> off = new ArrayList<>();
        schema.select(
                connection,
                Table.SETUP_INSTRUMENTS,
                "NAME",
                "NAME = '" + LOCK_INSTRUMENT + "' AND ENABLED = 'NO'",
                row -> off.add(row.text(1)));
        // Where a setting cannot be read, its default is assumed, so that one round of remedies is enough.
        boolean offByDefault = !info.isMysql8OrLater();
        boolean likelyOff =
                schema.isDenied(Table.SETUP_INSTRUMENTS) && (offByDefault || !schema.isDenied(Table.METADATA_LOCKS));
        if (!off.isEmpty() || likelyOff) {
            problems.add(new Problem(
                    Problem.Reason.INSTRUMENTATION,
                    "the instrument " + LOCK_INSTRUMENT + (likelyOff ? " seems to be" : " is")
                            + " off, so no new lock can be seen",
                    ADVICE + " Locks that are already held stay invisible until they are released.",
                    List.of("UPDATE performance_schema.setup_instruments SET ENABLED = 'YES' WHERE NAME = '"
                            + LOCK_INSTRUMENT + "';"),
                    List.of(LOCK_OPTION)));
        }
        if (info.engine() == Engine.MARIADB && schema.isDenied(Table.SETUP_CONSUMERS)) {
            problems.add(consumersProblem(STATEMENT_CONSUMERS, "may be off, as they are by default"));
        }
        explainConsumers(problems);
    }

    /** For when locks are seen. The clock is the timer of the exporter's own running statement. */
    void explainMissingAges(boolean hasClock, List<Problem> problems) {
        explainConsumers(problems);
        PerformanceSchema schema = info.schema();
        if (!hasClock
                && recordsStatements()
                && Stream.of(Table.THREADS, Table.EVENTS_STATEMENTS_CURRENT, Table.SETUP_CONSUMERS)
                        .noneMatch(schema::isDenied)) {
            problems.add(new Problem(
                    Problem.Reason.INSTRUMENTATION,
                    "statements are not timed, so ages start at first sight and a retake goes unnoticed",
                    ADVICE + " Also check that setup_actors covers every account.",
                    List.of(
                            "UPDATE performance_schema.setup_instruments SET ENABLED = 'YES', TIMED = 'YES' WHERE NAME LIKE 'statement/%';",
                            "UPDATE performance_schema.threads SET INSTRUMENTED = 'YES' WHERE PROCESSLIST_ID IS NOT NULL;"),
                    List.of("performance_schema_instrument='statement/%=ON'")));
        }
    }

    private void explainConsumers(List<Problem> problems) {
        if (consumersOff.isEmpty()) {
            return;
        }
        String loss = consumersOff.contains(GLOBAL)
                ? "no new lock can be seen"
                : recordsStatements() ? "the age of a busy holder starts at first sight" : "ages start at first sight";
        problems.add(consumersProblem(consumersOff, "are off, so " + loss));
    }

    private static Problem consumersProblem(List<String> consumers, String verdict) {
        return new Problem(
                Problem.Reason.INSTRUMENTATION,
                "the Performance Schema consumers " + String.join(", ", consumers) + " " + verdict,
                ADVICE,
                List.of("UPDATE performance_schema.setup_consumers SET ENABLED = 'YES' WHERE NAME IN ('"
                        + String.join("', '", consumers) + "');"),
                consumerOptions(consumers));
    }

    private static List<String> consumerOptions(List<String> consumers) {
        return consumers.stream()
                .map(name -> "performance_schema_consumer_" + name + "=ON")
                .toList();
    }
}
