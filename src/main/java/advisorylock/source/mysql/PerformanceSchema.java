package advisorylock.source.mysql;

import static java.util.Objects.requireNonNullElse;

import advisorylock.lock.Problem;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs the queries of one connection, and keeps track of the privileges that its account lacks. */
final class PerformanceSchema {
    private static final Set<Integer> ACCESS_DENIED = Set.of(1044, 1142, 1143);

    /** Takes the current row of a result. */
    interface RowHandler {
        void accept(ResultSet row) throws SQLException;
    }

    /** Makes a value of the current row of a result. */
    interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    /** A query that needs a privilege. */
    interface Query {
        void run() throws SQLException;
    }

    private final String account;
    private Connection connection;

    /** The required privileges count as denied until they have been tried. */
    private final Set<Privilege> denied = EnumSet.allOf(Privilege.class);

    /** Takes the value of {@code CURRENT_USER()}. */
    PerformanceSchema(Connection connection, String currentUser) {
        this.connection = connection;
        int at = currentUser.lastIndexOf('@');
        account = quote(currentUser.substring(0, Math.max(0, at))) + "@" + quote(currentUser.substring(at + 1));
        denied.removeIf(privilege -> !privilege.isRequired());
    }

    /** The pool lends the same connection in a new wrapper each time. */
    void use(Connection wrapper) {
        connection = wrapper;
    }

    private static String quote(String name) {
        return name.matches("[\\w.%:/-]*") ? "'" + name + "'" : "`" + name.replace("`", "``") + "`";
    }

    /** Optional ones wait for the next connection, since each denial may be a line in the server's audit log. */
    void retryRequiredPrivileges() throws SQLException {
        for (Privilege privilege : missingPrivileges()) {
            denied.remove(privilege);
            select(privilege, "1 = 0", row -> {});
        }
    }

    /** Reads the columns that the privilege names. Reads nothing if it is denied. */
    void select(Privilege privilege, String condition, RowHandler handler) throws SQLException {
        runIfGranted(privilege, () -> query(selectSql(privilege, privilege.columns(), condition), handler));
    }

    /** Empty if the privilege is denied. */
    <T> List<T> list(Privilege privilege, String columns, String condition, RowMapper<T> mapper) throws SQLException {
        List<T> values = new ArrayList<>();
        runIfGranted(
                privilege, () -> query(selectSql(privilege, columns, condition), row -> values.add(mapper.map(row))));
        return values;
    }

    /** For a result that is too large to be in memory as a whole. */
    void stream(Privilege privilege, String columns, String condition, Consumer<RawRow> handler) throws SQLException {
        runIfGranted(privilege, () -> RawRow.stream(connection, selectSql(privilege, columns, condition), handler));
    }

    /** False if the privilege is denied. */
    boolean runIfGranted(Privilege privilege, Query query) throws SQLException {
        if (denied.contains(privilege)) {
            return false;
        }
        try {
            query.run();
            return true;
        } catch (SQLException e) {
            if (!ACCESS_DENIED.contains(e.getErrorCode())) {
                throw e;
            }
            denied.add(privilege);
            return false;
        }
    }

    private static String selectSql(Privilege privilege, String columns, String condition) {
        return "SELECT " + columns + " FROM performance_schema." + privilege.table() + " WHERE " + condition;
    }

    void query(String sql, RowHandler handler) throws SQLException {
        query(connection, sql, handler);
    }

    static void query(Connection connection, String sql, RowHandler handler) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            // executeQuery would first parse the text, to see whether it returns rows.
            statement.execute(sql);
            ResultSet rows = statement.getResultSet();
            while (rows.next()) {
                handler.accept(rows);
            }
        }
    }

    /** Empty for NULL. */
    static String text(ResultSet row, int column) throws SQLException {
        return requireNonNullElse(row.getString(column), "");
    }

    static String in(String column, Collection<Long> ids) {
        return ids.isEmpty()
                ? "FALSE"
                : ids.stream().map(String::valueOf).collect(Collectors.joining(",", column + " IN (", ")"));
    }

    boolean isDenied(Privilege privilege) {
        return denied.contains(privilege);
    }

    private List<Privilege> missingPrivileges() {
        return denied.stream().filter(Privilege::isRequired).toList();
    }

    Optional<Problem> missingGrants() {
        List<Privilege> missing = missingPrivileges();
        if (missing.isEmpty()) {
            return Optional.empty();
        }
        String loss = isDenied(Privilege.LOCKS) ? "no lock can be seen" : "holders or ages may be incomplete";
        return Optional.of(new Problem(
                Problem.Reason.PRIVILEGE,
                "the account may not read "
                        + missing.stream().map(Privilege::table).collect(Collectors.joining(", "))
                        + " in performance_schema, so " + loss,
                "Run as an administrator:",
                missing.stream().map(privilege -> privilege.grantTo(account)).toList(),
                List.of()));
    }
}
