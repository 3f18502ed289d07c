package advisorylock.harness;

import java.util.List;

/** What differs between PostgreSQL and the MySQL family, for {@link Server} and {@link Session}. */
interface Dialect {
    static Dialect of(Engine engine) {
        return engine.isPostgres() ? new PostgresDialect() : new MysqlDialect(engine);
    }

    /** Settings that make a server small and quick. */
    List<String> leanSettings();

    /** Settings without which a server cannot show its locks. */
    List<String> instrumentation();

    String cleanStopSignal();

    String crashSignal();

    String jdbcUrl(String member, String database, String application);

    /** The database to connect to when none is needed. */
    String defaultDatabase();

    String createUser(Account account);

    List<String> createAppDatabase(String name);

    List<String> monitorGrants(String user);

    String sessionId();

    String lock(String key);

    String tryLock(String key);

    String unlock(String key);

    /** Takes the keys {@code first} to {@code last}. */
    String lockRange(long first, long last);

    String sleep(double seconds);

    String countSession(long id);

    String countWaitingSession(long id);

    String endSession(long id);
}
