package advisorylock.harness;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

record MysqlDialect(Engine engine) implements Dialect {
    private static final String STATEMENT_COLUMNS =
            "(THREAD_ID, EVENT_ID, END_EVENT_ID, TIMER_START, TIMER_END, DIGEST_TEXT)";

    @Override
    public List<String> leanSettings() {
        // MariaDB 11 spends seconds of each start on a certificate, unless TLS is off.
        return List.of(
                "max_connections=300",
                "skip-log-bin",
                "innodb_flush_log_at_trx_commit=0",
                engine == Engine.MARIADB ? "ssl=OFF" : "loose-mysqlx=OFF");
    }

    @Override
    public List<String> instrumentation() {
        return List.of(
                "performance_schema=ON",
                "performance_schema_instrument=wait/lock/metadata/sql/mdl=ON",
                "performance_schema_consumer_events_statements_current=ON",
                "performance_schema_consumer_events_statements_history=ON");
    }

    @Override
    public String cleanStopSignal() {
        return "TERM";
    }

    @Override
    public String crashSignal() {
        return "KILL";
    }

    @Override
    public String jdbcUrl(String member, String database, String application) {
        return "jdbc:mysql://%s/%s?allowPublicKeyRetrieval=true&connectionAttributes=program_name:%s"
                .formatted(member, database, application);
    }

    @Override
    public String defaultDatabase() {
        return "";
    }

    @Override
    public String createUser(Account account) {
        return "CREATE USER " + account.user() + " IDENTIFIED BY " + literal(account.password());
    }

    @Override
    public List<String> createAppDatabase(String name) {
        return List.of("CREATE DATABASE " + name, "GRANT ALL ON " + name + ".* TO " + Account.APP.user());
    }

    @Override
    public List<String> monitorGrants(String user) {
        return Stream.of(
                        "ON performance_schema.metadata_locks",
                        "ON performance_schema.setup_instruments",
                        "ON performance_schema.setup_consumers",
                        "ON performance_schema.session_connect_attrs",
                        "(THREAD_ID, PROCESSLIST_ID, PROCESSLIST_USER, PROCESSLIST_HOST, PROCESSLIST_DB,"
                                + " PROCESSLIST_COMMAND, PROCESSLIST_TIME, INSTRUMENTED) ON performance_schema.threads",
                        STATEMENT_COLUMNS + " ON performance_schema.events_statements_current",
                        STATEMENT_COLUMNS + " ON performance_schema.events_statements_history")
                .map(what -> "GRANT SELECT " + what + " TO " + user)
                .toList();
    }

    @Override
    public String sessionId() {
        return "SELECT CONNECTION_ID()";
    }

    @Override
    public String lock(String key) {
        return "SELECT GET_LOCK(" + literal(key) + ", 86400)";
    }

    @Override
    public String tryLock(String key) {
        return "SELECT GET_LOCK(" + literal(key) + ", 0)";
    }

    @Override
    public String unlock(String key) {
        return "SELECT RELEASE_LOCK(" + literal(key) + ")";
    }

    @Override
    public String lockRange(long first, long last) {
        return LongStream.rangeClosed(first, last)
                .mapToObj(key -> "GET_LOCK('" + key + "', 0)")
                .collect(Collectors.joining(", ", "DO ", ""));
    }

    @Override
    public String sleep(double seconds) {
        return "SELECT SLEEP(" + seconds + ")";
    }

    @Override
    public String countSession(long id) {
        return "SELECT COUNT(*) FROM information_schema.processlist WHERE id = " + id;
    }

    @Override
    public String countWaitingSession(long id) {
        return countSession(id) + " AND (state = 'User lock' OR state LIKE 'Waiting for%lock')";
    }

    @Override
    public String endSession(long id) {
        return "KILL " + id;
    }

    private static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }
}
