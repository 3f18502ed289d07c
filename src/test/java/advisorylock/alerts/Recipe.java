package advisorylock.alerts;

import advisorylock.harness.Session;
import advisorylock.harness.Unchecked;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A block of SQL in the runbook, named by the comment on its first line. */
enum Recipe {
    POSTGRES_HOLDERS("PostgreSQL: holders and waiters"),
    MYSQL_HOLDERS("MySQL and MariaDB: holders and waiters"),
    POSTGRES_END_HOLDER("PostgreSQL: end the holder"),
    MYSQL_WHO_HOLDS("MySQL and MariaDB: who holds it now"),
    MYSQL_END_HOLDER("MySQL and MariaDB: end the holder"),
    CANCEL_WAITER("PostgreSQL: cancel a waiter"),
    KEEPALIVES("PostgreSQL: notice a dead client"),
    NAME_PREPARED("PostgreSQL: name the prepared transaction"),
    ROLL_BACK_PREPARED("PostgreSQL: roll back the prepared transaction"),
    TRANSACTION_LOCK("PostgreSQL: a lock that cannot be forgotten"),
    BOUNDED_WAIT("PostgreSQL: a bounded wait"),
    SESSIONS_BEHIND("PostgreSQL: sessions behind the holder"),
    INVALID_INDEXES("PostgreSQL: invalid indexes"),
    POSTGRES_IS_PRIMARY("PostgreSQL: is this the primary"),
    MYSQL_IS_PRIMARY("MySQL and MariaDB: is this the primary"),
    RECORD_OF_WORK("Any server: a record of work done"),
    IDEMPOTENT_WORK("Any server: work that cannot be done twice"),
    WHO_HOLDS_MOST("PostgreSQL: who holds the most");

    private final String title;

    Recipe(String title) {
        this.title = title;
    }

    String firstLine() {
        return "-- " + title;
    }

    /** Runs it with the runbook's examples replaced, given as example, value, example, value. Returns all rows. */
    List<Map<String, String>> run(Session session, Object... replacements) {
        String sql = Shipped.find("(?s)```sql\n" + firstLine() + "\n(.*?);\n```", Shipped.text(Shipped.RUNBOOK))
                .get(0);
        for (int i = 0; i < replacements.length; i += 2) {
            sql = sql.replace(replacements[i].toString(), replacements[i + 1].toString());
        }
        List<Map<String, String>> rows = new ArrayList<>();
        for (String one : sql.split(";\n", -1)) {
            Unchecked.run(() -> {
                try (Statement statement = session.connection().createStatement()) {
                    if (statement.execute(one)) {
                        read(statement.getResultSet(), rows);
                    }
                }
            });
        }
        return rows;
    }

    private static void read(ResultSet result, List<Map<String, String>> rows) throws SQLException {
        while (result.next()) {
            Map<String, String> row = new HashMap<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.put(result.getMetaData().getColumnLabel(column), result.getString(column));
            }
            rows.add(row);
        }
    }
}
