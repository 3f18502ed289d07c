package advisorylock.source.mysql;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Wait.patiently;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.config.SampleRequest;
import advisorylock.config.Settings;
import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.OnServers;
import advisorylock.harness.PasswordCatcher;
import advisorylock.harness.Server;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.source.MemberSampler;
import advisorylock.source.SampleFailure;
import advisorylock.source.SystemClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Logins that fail or will fail, and servers that the configuration lacks. */
class LoginsAndRemarksIT {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(4);

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    @OnServers({MYSQL, MARIADB})
    void aLoginIsWarnedAboutExactlyIfItFailsOnceTheServersCacheIsCold(Launcher launcher) throws Exception {
        try (Server server = launcher.shared()) {
            Account account = new Account("cached", Account.MONITOR.password());
            server.createUser(account);
            server.grantMonitoring(account);
            String plain = server.url() + "?sslmode=disable";
            String[] user = {"user = cached"};
            assertThat(remarks(Configs.cluster("db", plain + "&allowPublicKeyRetrieval=true", user), 1))
                    .isEmpty();
            assertThat(remarks(server.cluster("db", user), 1))
                    .as("with TLS, where the server has it")
                    .isEmpty();

            List<String> remarks = remarks(Configs.cluster("db", plain, user), 1);
            server.execute("ALTER USER cached IDENTIFIED BY '" + account.password() + "'");

            if (server.engine() == MYSQL && !server.version().startsWith("5.")) {
                assertThat(remarks).singleElement().asString().contains("will fail after a restart");
                assertThatThrownBy(() -> remarks(Configs.cluster("db", plain, user), 1))
                        .hasMessageContaining("caching_sha2_password");
            } else {
                assertThat(remarks).isEmpty();
                assertThat(remarks(Configs.cluster("db", plain, user), 1)).isEmpty();
            }
        }
    }

    @Test
    void aReplicaThatIsNotListedIsRemarkedOn() throws Exception {
        Launcher launcher = Launchers.first(MARIADB);
        try (Server primary = launcher.start("log-bin=binlog", "server-id=1");
                Server replica = launcher.start("server-id=2")) {
            primary.execute("RESET MASTER");
            replica.execute(
                    "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_PASSWORD = '%s', MASTER_SSL = 0"
                            .formatted(primary.port(), Account.admin(MARIADB).password()),
                    "START SLAVE IO_THREAD");

            List<String> remarks = patiently().until(() -> remarks(primary.cluster("db"), 1), all -> !all.isEmpty());

            assertThat(remarks).singleElement().asString().contains("has 1 replica,", "add the others to url");
            assertThat(remarks(primary.cluster("db"), 2)).isEmpty();
        }
    }

    /** By the greeting, the driver would ask MySQL 8 for query_cache_size, and MariaDB 10 for transaction_isolation. */
    @OnServers({MYSQL, MARIADB})
    void aProxyThatGreetsWithAnotherVersionDoesNoHarm(Launcher launcher) throws Exception {
        try (Server server = launcher.shared();
                ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Future<?> relay =
                    threads.submit(() -> relay(proxy, server, server.engine() == MYSQL ? "5.5.30" : "10.11.19"));
            String url = "mysql://127.0.0.1:" + proxy.getLocalPort() + "?sslmode=disable&allowPublicKeyRetrieval=true";
            Settings.Cluster cluster = DirectReader.load(Configs.fast(Configs.cluster("db", url)));
            server.session("cron").lock("job");
            // For an old version the driver would encrypt the password differently, so the server must have it cached.
            server.session(Account.MONITOR, "", "cache").terminate();

            try (MemberSampler sampler = sampler(cluster)) {
                Sample sample = sampler.sample(request(cluster));

                assertThat(sample.holdCount()).isOne();
                assertThat(sample.problems()).isEmpty();
                assertThat(sample.server().version()).isEqualTo(server.version());
                assertThat(relay).as("still relaying").isNotDone();
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the copy ends when the sockets are closed
    private long relay(ServerSocket proxy, Server server, String version) throws IOException {
        try (Socket client = proxy.accept();
                Socket backend = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            String greeting = PasswordCatcher.readMysql(backend);
            PasswordCatcher.writeMysql(client, 0, "\n" + version + greeting.substring(greeting.indexOf('\0')));
            threads.submit(() -> backend.getInputStream().transferTo(client.getOutputStream()));
            return client.getInputStream().transferTo(backend.getOutputStream());
        }
    }

    /** No server under test has a plugin that asks for the password in clear text, so this one only greets and asks. */
    @Test
    void aClearTextPasswordIsNeverSentWithoutTls() throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Future<String> received = threads.submit(() -> askForTheClearPassword(listener));
            String cluster = Configs.cluster("db", "mysql://127.0.0.1:" + listener.getLocalPort());

            assertThatThrownBy(() -> remarks(cluster, 1))
                    .isInstanceOfSatisfying(
                            SampleFailure.class,
                            failure -> assertThat(failure.problems().get(0).reason())
                                    .isEqualTo(Problem.Reason.TLS))
                    .hasMessageContaining("mysql_clear_password");
            assertThat(received.get()).doesNotContain(Account.MONITOR.password());
        }
    }

    private static String askForTheClearPassword(ServerSocket listener) throws IOException {
        try (Socket client = listener.accept()) {
            String capabilitiesWithoutTls = "\u00df\u00f7-\2\0\70\0\25" + "\0".repeat(10);
            PasswordCatcher.writeMysql(
                    client,
                    0,
                    "\n8.0.36\0\1\0\0\0saltsalt\0" + capabilitiesWithoutTls + "saltsaltsalt\0mysql_native_password\0");
            PasswordCatcher.readMysql(client);
            PasswordCatcher.writeMysql(client, 2, "\u00femysql_clear_password\0");
            return new String(client.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    /** Samples once, as {@code check} does, and then asks for the remarks. */
    private List<String> remarks(String cluster, int membersConfigured) throws SampleFailure {
        Settings.Cluster settings = DirectReader.load(Configs.fast(cluster));
        try (MemberSampler sampler = sampler(settings)) {
            sampler.sample(request(settings));
            return sampler.remarks(TIMEOUT, membersConfigured);
        }
    }

    private MemberSampler sampler(Settings.Cluster cluster) {
        return new MemberSampler(cluster.members().get(0), new MysqlDriver(), SystemClock.INSTANCE, threads, threads);
    }

    private static SampleRequest request(Settings.Cluster cluster) {
        return new SampleRequest(TIMEOUT, 1_000, cluster.rules(), false, List.of());
    }
}
