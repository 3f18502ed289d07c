package advisorylock.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A running database server on loopback, with the database {@code app} and the logins of {@link Account}. */
public final class Server implements AutoCloseable {
    private static final Map<Launcher, Queue<Server>> IDLE = new ConcurrentHashMap<>();

    private final Engine engine;
    private final Dialect dialect;
    private final Launcher.Instance instance;
    private final List<String> settings;
    private final Queue<Session> sessions = new ConcurrentLinkedQueue<>();
    private Session control;
    private Queue<Server> lender;

    private Server(Engine engine, Launcher.Instance instance, List<String> settings) {
        this.engine = engine;
        this.dialect = Dialect.of(engine);
        this.instance = instance;
        this.settings = new ArrayList<>(settings);
    }

    static Server launch(Launcher launcher, List<String> settings) {
        Engine engine = launcher.engine();
        Server server = new Server(engine, launcher.create(), Dialect.of(engine).leanSettings());
        server.start(settings.toArray(String[]::new));
        server.createUser(Account.APP);
        server.createDatabase("app");
        server.createUser(Account.MONITOR);
        server.grantMonitoring(Account.MONITOR);
        Coverage.ranOn(engine.id() + " " + server.version() + " (" + launcher + ")");
        return server;
    }

    static Server shared(Launcher launcher) {
        Queue<Server> idle = IDLE.computeIfAbsent(launcher, key -> new ConcurrentLinkedQueue<>());
        Server server = Objects.requireNonNullElseGet(idle.poll(), launcher::start);
        server.lender = idle;
        return server;
    }

    public Engine engine() {
        return engine;
    }

    /** The version's numbers, as in {@code 8.4.2}. */
    public String version() {
        return query(engine.isPostgres() ? "SHOW server_version" : "SELECT VERSION()")
                .replaceFirst("[^0-9.].*", "");
    }

    public int port() {
        return instance.port();
    }

    /** The name that the exporter gives this server. */
    public String member() {
        return "127.0.0.1:" + port();
    }

    /** The exporter's URL for this server, without a login. */
    public String url() {
        return Configs.url(engine, member());
    }

    public String jdbcUrl(String database) {
        return dialect.jdbcUrl(member(), database, "test");
    }

    /** An entry of {@code clusters} for this server alone; see {@link Configs#cluster}. */
    public String cluster(String name, String... settings) {
        return Configs.cluster(name, url(), settings);
    }

    /** A session of the user {@code app} in the database {@code app}. It is closed with the server. */
    public Session session(String application) {
        return session(Account.APP, "app", application);
    }

    public Session session(Account account, String database, String application) {
        return sessionVia(member(), account, database, application);
    }

    public Session admin() {
        return session(Account.admin(engine), "app", "admin");
    }

    Session sessionVia(String address, Account account, String database, String application) {
        Session session = new Session(this, dialect.jdbcUrl(address, database, application), account);
        sessions.add(session);
        return session;
    }

    /** Runs a statement as the administrator; see {@link Session#query}. */
    public synchronized String query(String sql) {
        if (control == null) {
            control = session(Account.admin(engine), dialect.defaultDatabase(), "harness");
        }
        return control.query(sql);
    }

    public void execute(String... statements) {
        List.of(statements).forEach(this::query);
    }

    /** Creates a login without any grant. */
    public void createUser(Account account) {
        execute(dialect.createUser(account));
    }

    public void grantMonitoring(Account account) {
        dialect.monitorGrants(account.user()).forEach(this::query);
    }

    public void createDatabase(String name) {
        dialect.createAppDatabase(name).forEach(this::query);
    }

    /** Starts the stopped server on the same port and data, with these settings added. */
    public void start(String... moreSettings) {
        settings.addAll(List.of(moreSettings));
        own().start(settings);
        awaitConnections();
    }

    public void stop() {
        own().local().stop(dialect.cleanStopSignal());
        dropSessions();
    }

    /** Ends the server at once, so that its next start is a crash recovery. */
    public void kill() {
        own().local().stop(dialect.crashSignal());
        dropSessions();
    }

    public void restart(String... moreSettings) {
        stop();
        start(moreSettings);
    }

    /** Suspends the server's processes: its sockets stay open and answer nothing. */
    public void freeze() {
        own().local().setFrozen(true);
    }

    public void thaw() {
        own().local().setFrozen(false);
    }

    /** Kills a PostgreSQL backend, upon which the server ends every session and recovers. Waits for that. */
    public void crashBackend(Session victim) {
        Session witness = admin();
        own().local().killProcess(victim.id());
        Wait.patiently().until(() -> !witness.connection().isValid(0));
        awaitConnections();
    }

    /** Starts a streaming standby of this PostgreSQL. This server restarts on the way, so call it first. */
    public Server standby() {
        stop();
        Server standby = new Server(engine, instance.local().copyAsStandby(), settings);
        start();
        Account admin = Account.admin(engine);
        standby.start("primary_conninfo=host=127.0.0.1 port=%d user=%s password=%s"
                .formatted(port(), admin.user(), admin.password()));
        return standby;
    }

    public void promote() {
        execute("SELECT pg_promote()");
    }

    public ProcessHandle process() {
        return instance.local().process();
    }

    /** The server's log since its latest start. */
    public String log() {
        return instance.log();
    }

    @Override
    public void close() {
        if (lender == null) {
            instance.close();
            dropSessions();
            return;
        }
        sessions.stream().filter(session -> session != control).forEach(Session::terminate);
        dropSessions();
        lender.add(this);
    }

    void terminate(long session) {
        // MySQL refuses to end a session that has just gone by itself.
        Wait.patiently().ignoreExceptions().until(() -> {
            if (isConnected(session)) {
                execute(dialect.endSession(session));
            }
            return !isConnected(session);
        });
    }

    private boolean isConnected(long session) {
        return !"0".equals(query(dialect.countSession(session)));
    }

    private void awaitConnections() {
        dropSessions();
        try {
            Wait.patiently()
                    .failFast(() -> !instance.isRunning())
                    .ignoreExceptions()
                    .until(() -> query("SELECT 1") != null);
        } catch (RuntimeException e) {
            throw new AssertionError("The server did not come up:\n" + log(), e);
        }
    }

    private synchronized void dropSessions() {
        sessions.forEach(Session::close);
        sessions.clear();
        control = null;
    }

    private Launcher.Instance own() {
        if (lender != null) {
            throw new IllegalStateException("Other tests need the shared server: use Launcher.start()");
        }
        return instance;
    }
}
