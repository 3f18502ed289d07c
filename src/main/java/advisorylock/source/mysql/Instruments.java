package advisorylock.source.mysql;

import advisorylock.lock.Engine;
import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says which parts of the Performance Schema are switched off, and how to switch them on. */
record Instruments(ConnectionInfo info, List<String> consumersOff) {
    private static final String LOCK_INSTRUMENT = "wait/lock/metadata/sql/mdl";
    private static final String LOCK_OPTION = "performance_schema_instrument='" + LOCK_INSTRUMENT + "=ON'";
    private static final String GLOBAL = "global_instrumentation";
    private static final String THREAD = "thread_instrumentation";
    private static final String CURRENT = "events_statements_current";
    private static final String HISTORY = "events_statements_history";
    private static final String DIGEST = "statements_digest";
    private static final List<String> NEEDED_CONSUMERS = List.of(GLOBAL, THREAD, CURRENT, HISTORY, DIGEST);
    private static final List<String> OFF_BY_DEFAULT_ON_MARIADB = List.of(CURRENT, HISTORY);

    /** Without this, event ids stand still, and old statement rows would prove ages that are false. */
    boolean recordsStatements() {
        return !consumersOff.contains(GLOBAL) && !consumersOff.contains(THREAD) && !consumersOff.contains(CURRENT);
    }

    boolean recordsTransactions() {
        return recordsStatements() && !consumersOff.contains("events_transactions_current");
    }

    /** The reasons why the scan did not even show its own lock. */
    List<Problem> explainBlindness() throws SQLException {
        if (!info.isPerformanceSchemaOn()) {
            List<String> options = new ArrayList<>(List.of("performance_schema=ON", LOCK_OPTION));
            options.addAll(consumerOptions(OFF_BY_DEFAULT_ON_MARIADB));
            return List.of(problem("performance_schema is off, so no lock can be seen", List.of(), options));
        }
        PerformanceSchema schema = info.schema();
        String isOff = "NAME = '" + LOCK_INSTRUMENT + "' AND ENABLED = 'NO'";
        List<String> instrumentsOff = schema.list(Privilege.INSTRUMENTS, "NAME", isOff, row -> row.getString(1));
        // A setting that cannot be read is taken to have its default, so that the user need not run check twice.
        boolean offByDefault = !info.isMysql8OrLater();
        boolean likelyOff =
                schema.isDenied(Privilege.INSTRUMENTS) && (offByDefault || !schema.isDenied(Privilege.LOCKS));
        List<Problem> problems = new ArrayList<>();
        if (!instrumentsOff.isEmpty() || likelyOff) {
            problems.add(problem(
                    "the instrument " + LOCK_INSTRUMENT + (likelyOff ? " seems to be" : " is")
                            + " off; a lock that is taken while it is off stays invisible until it is released",
                    List.of("UPDATE performance_schema.setup_instruments SET ENABLED = 'YES' WHERE NAME = '"
                            + LOCK_INSTRUMENT + "';"),
                    List.of(LOCK_OPTION)));
        }
        if (info.engine() == Engine.MARIADB && schema.isDenied(Privilege.CONSUMERS)) {
            problems.add(consumersProblem(OFF_BY_DEFAULT_ON_MARIADB, "may be off, which is MariaDB's default"));
        }
        explainConsumers().ifPresent(problems::add);
        return problems;
    }

    /** The reasons why locks are seen without their ages or their pollers. */
    List<Problem> explainMissingDetail(boolean statementsAreTimed) {
        List<Problem> problems = new ArrayList<>();
        explainConsumers().ifPresent(problems::add);
        if (!statementsAreTimed
                && recordsStatements()
                && Stream.of(Privilege.THREADS, Privilege.CURRENT_STATEMENTS, Privilege.CONSUMERS)
                        .noneMatch(info.schema()::isDenied)) {
            problems.add(problem(
                    "statements are not timed, or setup_actors leaves out the exporter's account, so ages count only"
                            + " from when the exporter first sees a lock",
                    List.of(
                            "UPDATE performance_schema.setup_instruments SET ENABLED = 'YES', TIMED = 'YES' WHERE NAME LIKE 'statement/%';",
                            "UPDATE performance_schema.threads SET INSTRUMENTED = 'YES' WHERE PROCESSLIST_ID IS NOT NULL;"),
                    List.of("performance_schema_instrument='statement/%=ON'")));
        }
        return problems;
    }

    Problem outOfRoom() {
        return problem(
                "the Performance Schema has run out of room for locks or sessions since the server started, so some"
                        + " locks may be missing",
                List.of(),
                List.of("performance_schema_max_metadata_locks=-1", "performance_schema_max_thread_instances=-1"));
    }

    private Optional<Problem> explainConsumers() {
        List<String> off = new ArrayList<>(NEEDED_CONSUMERS);
        off.retainAll(consumersOff);
        if (off.isEmpty()) {
            return Optional.empty();
        }
        String loss;
        if (off.contains(GLOBAL)) {
            loss = "no new lock can be seen";
        } else if (!recordsStatements()) {
            loss = "pollers cannot be seen, and ages count only from when the exporter first sees a lock";
        } else if (off.contains(DIGEST)) {
            loss = "pollers and statements cannot be seen";
        } else {
            loss = "a busy holder's age counts only from when the exporter first sees its lock";
        }
        return Optional.of(consumersProblem(off, "are off, so " + loss));
    }

    private Problem consumersProblem(List<String> consumers, String verdict) {
        return problem(
                "the Performance Schema consumers " + String.join(", ", consumers) + " " + verdict,
                List.of("UPDATE performance_schema.setup_consumers SET ENABLED = 'YES' WHERE NAME IN ('"
                        + String.join("', '", consumers) + "');"),
                consumerOptions(consumers));
    }

    private static List<String> consumerOptions(List<String> consumers) {
        return consumers.stream()
                .map(name -> "performance_schema_consumer_" + name + "=ON")
                .toList();
    }

    private Problem problem(String message, List<String> statements, List<String> options) {
        return problem(info.hosting(), message, statements, options);
    }

    /** A managed server has no option file, so its advice names the provider's place for such settings instead. */
    static Problem problem(Server.Hosting hosting, String message, List<String> statements, List<String> options) {
        boolean hasOptionFile = hosting == Server.Hosting.OTHER;
        String change = switch (hosting) {
            case OTHER -> "add the server options (on a managed service, set them as parameters or flags)";
            case AWS_RDS -> "set these in the DB parameter group, as far as it has them";
            case AZURE -> "set these under Server parameters, as far as they are offered";
        };
        String advice = statements.isEmpty()
                ? "To fix this, " + change + (hasOptionFile ? "" : ": " + String.join(", ", options))
                        + ". Then restart the server."
                : "Run the SQL as an administrator. To make it last past a restart, " + change
                        + (hasOptionFile ? "." : ": " + String.join(", ", options) + ".");
        return new Problem(
                Problem.Reason.INSTRUMENTATION, message, advice, statements, hasOptionFile ? options : List.of());
    }
}
