package advisorylock.source.mysql;

/** What the exporter's account is granted in the Performance Schema. Column grants keep out the text of statements. */
enum Privilege {
    LOCKS("metadata_locks", "*", true),
    INSTRUMENTS("setup_instruments", "*", true),
    CONSUMERS("setup_consumers", "*", true),
    ATTRIBUTES("session_connect_attrs", "*", true),
    THREADS(
            "threads",
            "THREAD_ID, PROCESSLIST_ID, PROCESSLIST_USER, PROCESSLIST_HOST, PROCESSLIST_DB, PROCESSLIST_COMMAND, PROCESSLIST_TIME, INSTRUMENTED",
            true),
    CURRENT_STATEMENTS("events_statements_current", Privilege.STATEMENT_COLUMNS, true),
    PAST_STATEMENTS("events_statements_history", Privilege.STATEMENT_COLUMNS, true),
    STATEMENT_TEXT("events_statements_current", "THREAD_ID, EVENT_ID, SQL_TEXT", false),
    THREAD_STATES("threads", "THREAD_ID, PROCESSLIST_STATE", false),
    TRANSACTIONS("events_transactions_current", "THREAD_ID, STATE, TIMER_WAIT", false),
    GROUP_MEMBERS("replication_group_members", "*", false);

    private static final String STATEMENT_COLUMNS =
            "THREAD_ID, EVENT_ID, END_EVENT_ID, TIMER_START, TIMER_END, DIGEST_TEXT";

    private final String table;
    private final String columns;
    private final boolean required;

    Privilege(String table, String columns, boolean required) {
        this.table = table;
        this.columns = columns;
        this.required = required;
    }

    String table() {
        return table;
    }

    String columns() {
        return columns;
    }

    /** An optional privilege only adds detail, so its lack is never reported as a problem. */
    boolean isRequired() {
        return required;
    }

    String grantTo(String account) {
        return "GRANT SELECT" + (columns.equals("*") ? "" : " (" + columns + ")") + " ON performance_schema." + table
                + " TO " + account + ";";
    }
}
