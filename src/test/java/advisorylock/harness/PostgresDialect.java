package advisorylock.harness;

import java.util.List;

final class PostgresDialect implements Dialect {
    @Override
    public List<String> leanSettings() {
        return List.of(
                "fsync=off",
                "shared_buffers=16MB",
                "max_connections=300",
                "max_prepared_transactions=10",
                "autovacuum=off");
    }

    @Override
    public List<String> instrumentation() {
        return List.of();
    }

    @Override
    public String cleanStopSignal() {
        return "INT";
    }

    @Override
    public String crashSignal() {
        return "QUIT";
    }

    @Override
    public String jdbcUrl(String member, String database, String application) {
        return "jdbc:postgresql://%s/%s?ApplicationName=%s&prepareThreshold=0".formatted(member, database, application);
    }

    @Override
    public String defaultDatabase() {
        return "postgres";
    }

    @Override
    public String createUser(Account account) {
        return "CREATE ROLE %s LOGIN PASSWORD '%s'"
                .formatted(account.user(), account.password().replace("'", "''"));
    }

    @Override
    public List<String> createAppDatabase(String name) {
        return List.of("CREATE DATABASE " + name + " OWNER " + Account.APP.user());
    }

    @Override
    public List<String> monitorGrants(String user) {
        return List.of("GRANT pg_read_all_stats TO " + user);
    }

    @Override
    public String sessionId() {
        return "SELECT pg_backend_pid()";
    }

    @Override
    public String lock(String key) {
        return "SELECT 1 FROM pg_advisory_lock(" + arguments(key) + ")";
    }

    @Override
    public String tryLock(String key) {
        return "SELECT pg_try_advisory_lock(" + arguments(key) + ")::int";
    }

    @Override
    public String unlock(String key) {
        return "SELECT pg_advisory_unlock(" + arguments(key) + ")::int";
    }

    @Override
    public String lockRange(long first, long last) {
        return "SELECT count(pg_advisory_lock(n)) FROM generate_series(" + first + ", " + last + ") n";
    }

    @Override
    public String sleep(double seconds) {
        return "SELECT pg_sleep(" + seconds + ")";
    }

    @Override
    public String countSession(long id) {
        return "SELECT count(*) FROM (SELECT pid FROM pg_stat_activity UNION SELECT pid FROM pg_locks) s WHERE pid = "
                + id;
    }

    @Override
    public String countWaitingSession(long id) {
        return "SELECT count(*) FROM pg_locks WHERE NOT granted AND pid = " + id;
    }

    @Override
    public String endSession(long id) {
        return "SELECT pg_terminate_backend(" + id + ")";
    }

    private static String arguments(String key) {
        return key.matches("-?\\d+(,-?\\d+)?") ? key : "hashtext('" + key.replace("'", "''") + "')";
    }
}
