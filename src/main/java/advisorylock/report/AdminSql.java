package advisorylock.report;

import advisorylock.lock.Key;
import advisorylock.lock.PostgresQuoting;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** SQL with which an operator can end a session. The exporter only prints it. */
public final class AdminSql {
    private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");

    private AdminSql() {}

    /** Does nothing unless that very session still has that lock. */
    public static String ending(Session holder, Key key) {
        if (!key.isPerDatabase()) {
            return holder.id() > 0
                    ? "KILL " + holder.id() + ";"
                    : "SELECT CONCAT('KILL ', PROCESSLIST_ID) FROM performance_schema.threads WHERE THREAD_ID = "
                            + holder.slot() + ";";
        }
        SqlText preparedName = holder.preparedName();
        if (preparedName != null) {
            return "ROLLBACK PREPARED " + PostgresQuoting.quote(preparedName.unmasked(), '\'') + ";";
        }
        String space = switch (key.form()) {
            case NUMBER -> "1";
            case PAIR -> "2";
            default -> key.name();
        };
        String started = holder.birth() == 0
                ? ""
                : " AND a.backend_start = '" + POSTGRES_EPOCH.plus(holder.birth(), ChronoUnit.MICROS) + "'";
        return "SELECT pg_terminate_backend(a.pid) FROM pg_stat_activity a WHERE a.pid = " + holder.id() + started
                + " AND EXISTS (SELECT FROM pg_locks l WHERE l.pid = a.pid AND l.locktype = 'advisory' AND l.granted AND l.classid = "
                + Integer.toUnsignedString(key.first()) + " AND l.objid = " + Integer.toUnsignedString(key.second())
                + " AND l.objsubid = " + space + ");";
    }
}
