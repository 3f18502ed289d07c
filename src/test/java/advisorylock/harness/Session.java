package advisorylock.harness;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * One database connection, in autocommit. A key is a name on MySQL. On PostgreSQL it is a number, a pair such as
 * {@code 666,999}, or a text, which stands for its {@code hashtext}.
 */
public final class Session implements AutoCloseable {
    private static final int KEYS_PER_STATEMENT = 2_000;

    private final Server server;
    private final Dialect dialect;
    private final Connection connection;
    private final long id;

    Session(Server server, String url, Account account) {
        this.server = server;
        dialect = Dialect.of(server.engine());
        connection = Unchecked.get(() -> DriverManager.getConnection(url, account.user(), account.password()));
        id = Long.parseLong(query(dialect.sessionId()));
    }

    /** The backend's pid, or the connection id. */
    public long id() {
        return id;
    }

    public Connection connection() {
        return connection;
    }

    /** The first column of the first row, or null if there is none. */
    public String query(String sql) {
        return Unchecked.get(() -> {
            try (Statement statement = connection.createStatement()) {
                if (!statement.execute(sql)) {
                    return null;
                }
                ResultSet rows = statement.getResultSet();
                return rows.next() ? rows.getString(1) : null;
            }
        });
    }

    public Session execute(String... statements) {
        for (String sql : statements) {
            query(sql);
        }
        return this;
    }

    /** Takes a session lock, waiting for it if need be. */
    public Session lock(String key) {
        if (!"1".equals(query(dialect.lock(key)))) {
            throw new IllegalStateException("Did not get the lock " + key);
        }
        return this;
    }

    public boolean tryLock(String key) {
        return "1".equals(query(dialect.tryLock(key)));
    }

    public boolean unlock(String key) {
        return "1".equals(query(dialect.unlock(key)));
    }

    /** Takes {@code count} consecutive numeric keys. */
    public Session lockRange(long first, int count) {
        for (long from = first; from < first + count; from += KEYS_PER_STATEMENT) {
            execute(dialect.lockRange(from, Math.min(from + KEYS_PER_STATEMENT, first + count) - 1));
        }
        return this;
    }

    /** Queues for a key that another session holds. Returns once the server shows this session waiting. */
    public Session waitFor(String key) {
        return blockOn(dialect.lock(key));
    }

    /** Starts a statement that will wait for a lock of any type. Returns once the server shows that. */
    public Session blockOn(String sql) {
        inBackground(() -> execute(sql));
        Wait.patiently().until(this::isWaiting);
        return this;
    }

    public boolean isWaiting() {
        return !"0".equals(server.query(dialect.countWaitingSession(id)));
    }

    /** Runs a statement that takes this long. */
    public Session sleep(double seconds) {
        return execute(dialect.sleep(seconds));
    }

    /** Keeps running short statements, as a pooled connection does, until the session is closed. */
    public Session keepBusy() {
        return repeat(() -> {
            execute("SELECT 1");
            LockSupport.parkNanos(20_000_000);
        });
    }

    /** Repeats the work on another thread until it throws, as it will once the session is closed. */
    public Session repeat(Runnable work) {
        return inBackground(() -> {
            while (true) {
                work.run();
            }
        });
    }

    /** Starts the work on another thread. Its failure is dropped: closing the session is how such work ends. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public Session inBackground(Runnable work) {
        CompletableFuture.runAsync(work, task -> {
            Thread thread = new Thread(task, "session-" + id);
            thread.setDaemon(true);
            thread.start();
        });
        return this;
    }

    /** Has the server end this session, and waits until its locks are gone. */
    public void terminate() {
        server.terminate(id);
        close();
    }

    /** Drops the connection, even in the middle of a statement. */
    @Override
    public void close() {
        Unchecked.run(() -> connection.abort(Runnable::run));
    }
}
