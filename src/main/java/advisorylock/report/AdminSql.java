package advisorylock.report;

import advisorylock.lock.Engine;
import advisorylock.lock.Key;
import advisorylock.lock.PostgresQuoting;
import advisorylock.lock.Server;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** SQL that the exporter prints for an operator, and never runs. Each does nothing once its session has moved on, where the server allows. */
record AdminSql(Server server) {

    String endHolder(Session holder, Key key) {
        return isPostgres() ? signal("terminate", holder, hasLockRow(key, "l.granted")) : kill(holder, false);
    }

    String cancelWait(Session waiter, Key key) {
        return isPostgres() ? signal("cancel", waiter, hasLockRow(key, "NOT l.granted")) : kill(waiter, true);
    }

    String endIdleBlocker(Session blocker, Session blocked) {
        return isPostgres()
                ? signal(
                        "terminate",
                        blocker,
                        "a.state LIKE 'idle%' AND a.pid = ANY (pg_blocking_pids(" + blocked.id() + "))")
                : kill(blocker, false);
    }

    /** The transaction's name is an SQL literal of the application's, so this is for a terminal only. */
    static String rollBackPrepared(SqlText name) {
        return "ROLLBACK PREPARED " + PostgresQuoting.quote(name.unmasked(), '\'') + ";";
    }

    /** Gives the statement above, without the exporter having to show the name. */
    static String printRollBackPrepared(Session prepared) {
        return "SELECT format('ROLLBACK PREPARED %L;', gid) FROM pg_prepared_xacts WHERE transaction::text = '"
                + prepared.id() + "';";
    }

    static boolean onlyPrintsKill(@Nullable String statement) {
        return statement != null && statement.startsWith("SELECT CONCAT(");
    }

    private boolean isPostgres() {
        return server.engine() == Engine.POSTGRESQL;
    }

    private static String signal(String action, Session session, String condition) {
        String started = session.birth() == 0
                ? ""
                : " AND a.backend_start = '" + Instant.EPOCH.plus(session.birth(), ChronoUnit.MICROS) + "'";
        return "SELECT pg_" + action + "_backend(a.pid) FROM pg_stat_activity a WHERE a.pid = " + session.id() + started
                + " AND " + condition + ";";
    }

    private static String hasLockRow(Key key, String state) {
        String space = switch (key.form()) {
            case NUMBER -> "1";
            case PAIR -> "2";
            default -> key.name();
        };
        return "EXISTS (SELECT FROM pg_locks l WHERE l.pid = a.pid AND l.locktype = 'advisory' AND " + state
                + " AND l.classid = "
                + Integer.toUnsignedString(key.first()) + " AND l.objid = " + Integer.toUnsignedString(key.second())
                + " AND l.objsubid = " + space + ")";
    }

    /** A server does not reuse a connection id until it restarts. Managed services refuse a plain KILL. */
    private String kill(Session session, boolean onlyStatement) {
        String procedure = (onlyStatement ? "_kill_query" : "_kill") + "(%s)";
        String command = switch (server.hosting()) {
            case AWS_RDS -> "CALL mysql.rds" + procedure;
            case AZURE -> "CALL mysql.az" + procedure;
            case OTHER -> onlyStatement ? "KILL QUERY %s" : "KILL %s";
        };
        return session.id() > 0
                ? command.formatted(session.id()) + ";"
                : "SELECT CONCAT('" + command.formatted("', PROCESSLIST_ID, '")
                        + "') FROM performance_schema.threads WHERE THREAD_ID = " + session.slot() + ";";
    }
}
