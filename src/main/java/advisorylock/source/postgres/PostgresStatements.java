package advisorylock.source.postgres;

import advisorylock.config.Endpoint;
import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import advisorylock.lock.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQL for an operator to run. The exporter only prints it. */
final class PostgresStatements {
    private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");
    private static final Pattern DENIED = Pattern.compile("permission denied for (view|table|function) (\\w+)");

    private PostgresStatements() {}

    static Problem missingStatistics(String role) {
        return new Problem(
                Reason.PRIVILEGE,
                "the role lacks pg_read_all_stats: locks and waiters are counted, but ages start at first sight, and holders' state, client and statement are hidden",
                "Run as a superuser (for a NOINHERIT role, also ALTER ROLE ... INHERIT first):",
                List.of("GRANT pg_read_all_stats TO " + identifier(role) + ";"),
                List.of());
    }

    static Problem denied(String message, Endpoint endpoint) {
        Matcher object = DENIED.matcher(message);
        String privilege = message.contains("for database")
                ? "CONNECT ON DATABASE " + identifier(endpoint.database())
                : !object.find()
                        ? "SELECT ON pg_catalog.pg_locks"
                        : (object.group(1).equals("function") ? "EXECUTE ON FUNCTION" : "SELECT ON") + " pg_catalog."
                                + object.group(2);
        return new Problem(
                Reason.PRIVILEGE,
                message,
                "Run as a superuser, in the database " + endpoint.database() + ":",
                List.of("GRANT " + privilege + " TO " + identifier(endpoint.user()) + ";"),
                List.of());
    }

    /** Does nothing unless that very session still has that lock. */
    static String ending(Session holder, Key key) {
        SqlText preparedName = holder.preparedName();
        if (preparedName != null) {
            return "ROLLBACK PREPARED " + quote(preparedName.unmasked(), '\'') + ";";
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

    private static String identifier(String name) {
        // A lower-case name with an underscore or a digit could still be a keyword, but only of these families.
        boolean plain =
                name.matches("[a-z_][a-z0-9_]*[_0-9][a-z0-9_]*") && !name.matches("(current|session|system)_.*");
        return plain ? name : quote(name, '"');
    }

    /** Uses Unicode escapes for whatever a terminal or the server's settings could make into something else. */
    private static String quote(String text, char quote) {
        StringBuilder quoted = new StringBuilder();
        text.codePoints()
                .forEach(c -> quoted.append(
                        c == quote
                                ? "" + quote + quote
                                : c == '\\' || !Text.isPrintable(c)
                                        ? String.format("\\+%06X", c)
                                        : Character.toString(c)));
        return (quoted.indexOf("\\") < 0 ? "" : "U&") + quote + quoted + quote;
    }
}
