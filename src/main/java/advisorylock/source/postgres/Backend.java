package advisorylock.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Activity.State;
import advisorylock.lock.Engine;
import advisorylock.lock.SqlText;
import advisorylock.lock.TryLockCall;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code pg_stat_activity}. Its moments are on the server's clock, and 0 where hidden.
 *
 * @param leaderPid 0 unless this is a parallel worker
 * @param mentionsLocks whether the statement may have called an advisory lock function
 * @param tryLock the statement, if it is a bare try for a lock
 */
record Backend(
        long databaseOid,
        long roleOid,
        long leaderPid,
        String application,
        String client,
        String type,
        String shownState,
        long startMicros,
        long transactionStartMicros,
        long statementStartMicros,
        long stateChangeMicros,
        SqlText statement,
        boolean mentionsLocks,
        @Nullable TryLockCall tryLock) {
    static final int MAX_STATEMENT_BYTES = 400;

    /** Of {@code pg_stat_get_activity(...) a}. The server cleans an application's name, and any extension names a type. */
    static final String COLUMNS = """
            a.datid::int8, a.usesysid::int8, nullif(a.leader_pid, a.pid), a.application_name, host(a.client_addr),
            CASE WHEN a.backend_type IN ('client backend', 'checkpointer') THEN a.backend_type END, a.state,
            timestamptz_send(a.backend_start), timestamptz_send(a.xact_start), timestamptz_send(a.query_start),
            timestamptz_send(a.state_change), substr(%s, 1, %d)""".formatted(Columns.asBytes("a.query"), MAX_STATEMENT_BYTES);

    static final int COLUMN_COUNT = 12;

    /** Reads the {@link #COLUMNS}. A statement of {@code cutAtBytes} or more may be missing its end. */
    static Backend read(ResultSet row, int first, int cutAtBytes) throws SQLException {
        long startMicros = Columns.micros(row, first + 7);
        byte[] bytes = row.getBytes(first + 11);
        // Without the privilege, the server puts a notice in place of the statement.
        String sql = startMicros == 0 || bytes == null
                ? ""
                : new String(bytes, UTF_8) + (bytes.length >= cutAtBytes ? SqlText.CUT_MARK : "");
        SqlText statement = new SqlText(sql, Engine.POSTGRESQL);
        String lowerCase = sql.toLowerCase(Locale.ROOT);
        TryLockCall tryLock = lowerCase.contains("try_advisory")
                ? TryLockCall.parse(statement).orElse(null)
                : null;
        return new Backend(
                row.getLong(first),
                row.getLong(first + 1),
                row.getLong(first + 2),
                Columns.text(row, first + 3),
                Columns.text(row, first + 4),
                Columns.text(row, first + 5),
                Columns.text(row, first + 6),
                startMicros,
                Columns.micros(row, first + 8),
                Columns.micros(row, first + 9),
                Columns.micros(row, first + 10),
                statement,
                lowerCase.contains("advisory"),
                tryLock);
    }

    /** A backend of which only the database is known. */
    static Backend hidden(long databaseOid) {
        return new Backend(databaseOid, 0, 0, "", "", "", "", 0, 0, 0, 0, SqlText.NONE, false, null);
    }

    State state() {
        return switch (shownState) {
            case "idle" -> State.IDLE;
            case "idle in transaction", "idle in transaction (aborted)" -> State.IDLE_IN_TRANSACTION;
            case "", "disabled" -> State.UNKNOWN;
            default -> State.ACTIVE;
        };
    }

    /** Whether it has run nothing since before the moment. A background worker's "idle" promises nothing. */
    boolean isIdleSinceBefore(long momentMicros) {
        return type.equals("client backend") && shownState.startsWith("idle") && stateChangeMicros < momentMicros;
    }

    /** Whether it is idle in a transaction in which nothing has failed. */
    boolean isInHealthyTransaction() {
        return shownState.equals("idle in transaction");
    }
}
