package advisorylock.source.mysql;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Unchecked;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.rule.Rules;
import advisorylock.source.SampleFailure;
import advisorylock.source.SystemClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** The product's reader on a connection of its own, without the daemon around it. */
final class DirectReader implements AutoCloseable {
    private final Server server;
    private final Account account;
    private final Rules rules;
    private final Endpoint endpoint;
    private final MysqlReader reader = new MysqlReader(SystemClock.INSTANCE, null);
    private Connection connection;

    int maxLocks = 100_000;
    boolean findRefusals;
    List<Session> watched = List.of();

    /** Its one rule names the key {@code leader}. */
    DirectReader(Server server, Account account) {
        this.server = server;
        this.account = account;
        Settings.Cluster cluster =
                load(Configs.fast(server.cluster("db")) + "locks = [{ name = leader, key = leader }]");
        rules = cluster.rules();
        endpoint = cluster.members().get(0);
        replaceSession();
    }

    DirectReader(Server server) {
        this(server, Account.MONITOR);
    }

    /** The first cluster of a configuration. */
    static Settings.Cluster load(String configuration) {
        SettingsLoader loader = new SettingsLoader(Scratch.file("exporter.conf", configuration), Map.of(), null);
        return Unchecked.get(loader::load).clusters().get(0);
    }

    /** An account with the optional grants too, as docs/mysql.md prints them. */
    static Account fullyGranted(Server server) {
        Account account = new Account("reads_more", "secret");
        server.execute("CREATE USER IF NOT EXISTS reads_more IDENTIFIED BY 'secret'");
        String page = Unchecked.get(() -> Files.readString(Path.of("docs/mysql.md")));
        Pattern.compile("^GRANT [^;]*", Pattern.MULTILINE)
                .matcher(page.replace("lock_exporter", account.user()))
                .results()
                .forEach(grant -> server.execute(grant.group()));
        return account;
    }

    /** Logs in again without telling the reader, as a proxy does that keeps its client's connection open. */
    void replaceSession() {
        if (connection != null) {
            close();
        }
        Properties properties = new MysqlDriver().properties(endpoint);
        properties.remove("socketFactory");
        properties.setProperty("sslMode", "DISABLED");
        properties.setProperty("allowPublicKeyRetrieval", "true");
        properties.setProperty("user", account.user());
        properties.setProperty("password", account.password());
        connection = Unchecked.get(() -> DriverManager.getConnection("jdbc:mysql://" + server.member(), properties));
    }

    Sample sample() {
        return Unchecked.get(() -> sampleOver(connection));
    }

    Sample sampleOver(Connection wrapper) throws SQLException, SampleFailure {
        return reader.read(wrapper, new SampleRequest(Duration.ofSeconds(60), maxLocks, rules, findRefusals, watched));
    }

    Connection connection() {
        return connection;
    }

    /** How much one sample adds to one of the session's counters, such as {@code Questions}. */
    long costOfASample(String counter) {
        long first = counter(counter);
        long second = counter(counter);
        sample();
        return counter(counter) - second - (second - first);
    }

    private long counter(String name) {
        List<Long> values = new ArrayList<>();
        Unchecked.run(() -> PerformanceSchema.query(
                connection, "SHOW SESSION STATUS LIKE '" + name + "'", row -> values.add(row.getLong(2))));
        return values.get(0);
    }

    @Override
    public void close() {
        Unchecked.run(() -> connection.abort(Runnable::run));
    }
}
