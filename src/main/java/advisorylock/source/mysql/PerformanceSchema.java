package advisorylock.source.mysql;

import advisorylock.lock.Problem;
import advisorylock.lock.Text;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.jdbc.result.ResultSetImpl;
import com.mysql.cj.protocol.ResultsetRows;
import com.mysql.cj.result.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reads the tables of the Performance Schema, and keeps track of those that the account may not read. */
final class PerformanceSchema {
    static final String STATEMENT_COLUMNS = "THREAD_ID, EVENT_ID, END_EVENT_ID, TIMER_START, TIMER_END, DIGEST_TEXT";
    static final String THREAD_COLUMNS =
            "THREAD_ID, PROCESSLIST_ID, PROCESSLIST_USER, PROCESSLIST_HOST, PROCESSLIST_DB, PROCESSLIST_COMMAND, PROCESSLIST_TIME, INSTRUMENTED";

    private static final Set<Integer> ACCESS_DENIED = Set.of(1044, 1142, 1143);

    /** Column grants keep out the columns that have statements with their literals. */
    enum Table {
        METADATA_LOCKS("*"),
        SETUP_INSTRUMENTS("*"),
        SETUP_CONSUMERS("*"),
        SESSION_CONNECT_ATTRS("*"),
        THREADS(THREAD_COLUMNS),
        EVENTS_STATEMENTS_CURRENT(STATEMENT_COLUMNS),
        EVENTS_STATEMENTS_HISTORY(STATEMENT_COLUMNS);

        private final String columns;

        Table(String columns) {
            this.columns = columns;
        }

        private String qualified() {
            return "performance_schema." + Text.lower(this);
        }
    }

    private final String account;

    /** Until they have been tried, all are presumed denied. */
    private final Set<Table> denied = EnumSet.allOf(Table.class);

    /** Takes the value of {@code CURRENT_USER()}. */
    PerformanceSchema(String currentUser) {
        int at = currentUser.lastIndexOf('@');
        account = quote(currentUser.substring(0, Math.max(0, at))) + "@" + quote(currentUser.substring(at + 1));
    }

    private static String quote(String name) {
        return name.matches("[\\w.%:/-]*") ? "'" + name + "'" : "`" + name.replace("`", "``") + "`";
    }

    void retryDeniedTables(Connection connection) throws SQLException {
        for (Table table : List.copyOf(denied)) {
            denied.remove(table);
            select(connection, table, table.columns, "1 = 0", row -> {});
        }
    }

    /** Reads nothing from a table that is denied. */
    void select(Connection connection, Table table, String columns, String condition, Consumer<RawRow> reader)
            throws SQLException {
        if (denied.contains(table)) {
            return;
        }
        try {
            query(connection, "SELECT " + columns + " FROM " + table.qualified() + " WHERE " + condition, reader);
        } catch (SQLException e) {
            if (!ACCESS_DENIED.contains(e.getErrorCode())) {
                throw e;
            }
            denied.add(table);
        }
    }

    static void query(Connection connection, String sql, Consumer<RawRow> reader) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            // Rows are read as they arrive, so that they are garbage before they can be copied.
            statement.setFetchSize(Integer.MIN_VALUE);
            ResultsetRows rows =
                    statement.executeQuery(sql).unwrap(ResultSetImpl.class).getRows();
            try {
                for (Row row = rows.next(); row != null; row = rows.next()) {
                    reader.accept(new RawRow(row));
                }
            } catch (CJException e) {
                throw SQLExceptionsMapping.translateException(e);
            }
        }
    }

    static String in(String column, Collection<Long> ids) {
        return ids.stream().map(String::valueOf).collect(Collectors.joining(",", column + " IN (", ")"));
    }

    boolean isDenied(Table table) {
        return denied.contains(table);
    }

    Optional<Problem> missingGrants() {
        if (denied.isEmpty()) {
            return Optional.empty();
        }
        String loss = isDenied(Table.METADATA_LOCKS) ? "no lock can be seen" : "holders or ages may be incomplete";
        return Optional.of(new Problem(
                Problem.Reason.PRIVILEGE,
                "the account may not read " + denied.stream().map(Text::lower).collect(Collectors.joining(", "))
                        + " in performance_schema, so " + loss,
                "Run as an administrator:",
                denied.stream()
                        .map(table -> "GRANT SELECT" + (table.columns.equals("*") ? "" : " (" + table.columns + ")")
                                + " ON " + table.qualified() + " TO " + account + ";")
                        .toList(),
                List.of()));
    }
}
