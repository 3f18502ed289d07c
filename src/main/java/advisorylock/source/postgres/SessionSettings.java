package advisorylock.source.postgres;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Overrides every default of the server, the database or the role that could change or break a sample. */
final class SessionSettings {
    private static final List<String> SETTINGS = List.of(
            // Otherwise another role's function or operator could stand in for the catalogue's.
            "search_path=pg_catalog,pg_temp",
            "role=none",
            // A standby refuses serializable transactions, and deferrable ones wait for others to end.
            "default_transaction_isolation=read committed",
            "default_transaction_read_only=on",
            "lock_timeout=0",
            "idle_in_transaction_session_timeout=0",
            "exit_on_error=off",
            // Only a limit. The server copies pg_locks before it is read, into a temporary file if over the limit.
            "work_mem=2047MB",
            "max_parallel_workers_per_gather=0",
            "jit=off",
            "enable_hashagg=on",
            "enable_sort=off",
            "plan_cache_mode=force_generic_plan",
            "bytea_output=hex",
            "client_min_messages=error");

    private final long timeoutMillis;
    private final List<String> settings = new ArrayList<>(SETTINGS);
    private final String beginTransaction;

    SessionSettings(int majorVersion, long timeoutMillis) {
        this.timeoutMillis = timeoutMillis;
        settings.add("statement_timeout=" + timeoutMillis);
        if (majorVersion >= 14) {
            settings.add("idle_session_timeout=0");
        }
        if (majorVersion >= 17) {
            settings.add("transaction_timeout=0");
        }
        // The first three statements cover what could already stop or slow down the fourth.
        beginTransaction = "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; SET LOCAL statement_timeout = "
                + timeoutMillis + "; SET LOCAL jit = off; " + select(true) + ";\n";
    }

    long timeoutMillis() {
        return timeoutMillis;
    }

    /** Opens a transaction with settings that end with it. Returns one result set. */
    String beginTransaction() {
        return beginTransaction;
    }

    String forSession() {
        return select(false);
    }

    private String select(boolean local) {
        return settings.stream()
                .map(setting -> "pg_catalog.set_config('" + setting.replace("=", "', '") + "', " + local + ")")
                .collect(Collectors.joining(", ", "SELECT ", ""));
    }
}
