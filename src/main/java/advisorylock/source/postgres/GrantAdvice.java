package advisorylock.source.postgres;

import advisorylock.config.Endpoint;
import advisorylock.lock.PostgresQuoting;
import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The grants that an administrator is told to make. The exporter only prints them. */
final class GrantAdvice {

    private static final Pattern DENIED = Pattern.compile("permission denied for (view|table|function) (\\w+)");

    private GrantAdvice() {}

    static Problem missingStatistics(String role) {
        return new Problem(
                Reason.PRIVILEGE,
                "the role cannot see other sessions. Locks and waiters are counted, but ages start at first sight, and pollers and the holders' state, client and statement are hidden",
                "The narrower GRANT pg_read_all_stats also works, but some managed services refuse it. A NOINHERIT role needs ALTER ROLE ... INHERIT first. Run as the administrator:",
                List.of("GRANT pg_monitor TO " + identifier(role) + ";"),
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
                "Run as the administrator, in the database " + endpoint.database() + ":",
                List.of("GRANT " + privilege + " TO "
                        + identifier(endpoint.user().reveal()) + ";"),
                List.of());
    }

    private static String identifier(String name) {
        // A lower-case name with an underscore or a digit could still be a keyword, but only of these families.
        boolean plain =
                name.matches("[a-z_][a-z0-9_]*[_0-9][a-z0-9_]*") && !name.matches("(current|session|system)_.*");
        return plain ? name : PostgresQuoting.quote(name, '"');
    }
}
