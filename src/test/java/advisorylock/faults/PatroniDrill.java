package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Child;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Http;
import advisorylock.harness.Programs;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Series;
import advisorylock.harness.ServerAccount;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;

/** A real Patroni cluster behind a name gains a replica, switches over to it, and loses its old primary. */
public final class PatroniDrill {
    private static final Account ADMIN = Account.admin(Engine.POSTGRESQL);

    private final String postgresPrograms;
    private final Path home = ServerAccount.own(Scratch.directory("patroni"));
    private final Path hosts = Scratch.file("hosts", "");
    private final int etcdPort = Scratch.freePort();
    private final int port = Scratch.freePort();

    /** Patroni stops its PostgreSQL only when it is asked to end, so it is never just killed. */
    private record Node(String name, String address, int apiPort, Path config, Child patroni) implements AutoCloseable {
        void await(String role) {
            patroni.awaitReady(
                    () -> Http.accepts(apiPort) && Http.get(apiPort, role).statusCode() == 200);
        }

        @Override
        public void close() {
            if (patroni.isAlive()) {
                patroni.signal("TERM");
                patroni.awaitExit();
            }
        }
    }

    private PatroniDrill(String postgresPrograms) {
        this.postgresPrograms = postgresPrograms;
    }

    /** Takes the directory of PostgreSQL's programs. */
    public static void main(String[] arguments) throws SQLException {
        new PatroniDrill(arguments[0]).run();
        System.out.println("Passed.");
    }

    @SuppressWarnings("try") // etcd and the job only have to be there
    private void run() throws SQLException {
        String config = Configs.fast(Configs.cluster(
                "db", Configs.url(Engine.POSTGRESQL, "db.test:" + port), "discovery = dns", "tls.mode = disable"));
        try (Child etcd = startEtcd();
                Node first = startNode("first", "127.0.0.2", "/primary");
                Connection job = connect(
                        first,
                        "SELECT pg_advisory_lock(42)",
                        "CREATE ROLE %s LOGIN PASSWORD '%s' IN ROLE pg_monitor"
                                .formatted(Account.MONITOR.user(), Account.MONITOR.password()));
                Exporter exporter =
                        Planted.command(config, "-Djdk.net.hosts.file=" + hosts).start()) {
            resolveTo(exporter, first);
            exporter.await(scrape -> assertThat(scrape.value("held_age_seconds", "lock", "unnamed"))
                    .isGreaterThan(1));
            System.out.println("The primary is watched, and a job holds a lock on it.");
            try (Node second = startNode("second", "127.0.0.3", "/replica")) {
                resolveTo(exporter, first, second);
                System.out.println("A new replica is watched.");

                Members.replace(hosts, "");
                Scrape unresolved = exporter.await(scrape -> scrape.one("cluster_problem", "reason", "discovery"));
                assertThat(unresolved.all("member_up")).hasSize(2).allMatch(up -> up.value() == 1);
                System.out.println("A failing look-up loses no member.");
                resolveTo(exporter, first, second);

                Programs.run(
                                "patronictl",
                                "-c",
                                first.config.toString(),
                                "switchover",
                                "--candidate",
                                second.name,
                                "--force")
                        .orFail();
                second.await("/primary");
                first.await("/replica");
                resolveTo(exporter, first, second);
                first.close();
                resolveTo(exporter, second);
                assertFollowed(exporter, second);
            }
        }
    }

    @SuppressWarnings("try") // the job only has to be there
    private void assertFollowed(Exporter exporter, Node primary) throws SQLException {
        try (Connection job = connect(primary, "SELECT pg_advisory_lock(42)")) {
            Scrape end = exporter.afterSamples(4);
            assertThat(end.value("member_primary")).isOne();
            assertThat(end.value("holders", "lock", "unnamed")).isOne();
            assertThat(end.all("interrupted_holds_total").stream()
                            .mapToDouble(Series::value)
                            .sum())
                    .isOne();
            assertThat(exporter.logLines("event=interrupted")).hasSize(1);
            System.out.println(
                    "The old primary is gone, its hold counts as interrupted once, and the new primary is watched.");
        }
    }

    /** Changes the name's addresses, and waits until the exporter sees exactly these members. */
    private void resolveTo(Exporter exporter, Node... nodes) {
        Members.replace(
                hosts,
                String.join(
                        "\n",
                        Stream.of(nodes).map(node -> node.address + " db.test").toList()));
        exporter.await(scrape -> {
            assertThat(scrape.all("cluster_problem")).isEmpty();
            assertThat(scrape.all("member_up")).hasSameSizeAs(nodes);
            List.of(nodes)
                    .forEach(node -> assertThat(scrape.value("member_up", "member", node.address + ":" + port))
                            .isOne());
        });
    }

    private Connection connect(Node node, String... statements) throws SQLException {
        Connection connection = DriverManager.getConnection(
                "jdbc:postgresql://" + node.address + ":" + port + "/postgres", ADMIN.user(), ADMIN.password());
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
        return connection;
    }

    private Child startEtcd() {
        String clients = "http://127.0.0.1:" + etcdPort;
        String peers = "http://127.0.0.1:" + Scratch.freePort();
        Child etcd = Child.start(ServerAccount.command(
                home,
                List.of(
                        Programs.require("etcd"),
                        "--listen-client-urls=" + clients,
                        "--advertise-client-urls=" + clients,
                        "--listen-peer-urls=" + peers,
                        "--initial-advertise-peer-urls=" + peers,
                        "--initial-cluster=default=" + peers)));
        etcd.awaitReady(() -> Http.accepts(etcdPort));
        return etcd;
    }

    private Node startNode(String name, String address, String role) {
        int apiPort = Scratch.freePort();
        Path config = Scratch.file(name + ".yml", """
                scope: drill
                name: %1$s
                restapi: { listen: "127.0.0.1:%4$d", connect_address: "127.0.0.1:%4$d" }
                etcd3: { host: "127.0.0.1:%5$d" }
                watchdog: { mode: "off" }
                bootstrap:
                  dcs: { loop_wait: 2 }
                postgresql:
                  listen: "%2$s:%3$d"
                  connect_address: "%2$s:%3$d"
                  bin_dir: "%6$s"
                  data_dir: "%7$s/%1$s"
                  pgpass: "%7$s/%1$s.pgpass"
                  parameters: { unix_socket_directories: "" }
                  pg_hba: ["host all all 127.0.0.0/8 md5", "host replication all 127.0.0.0/8 md5"]
                  authentication:
                    superuser: { username: %8$s, password: %9$s }
                    replication: { username: replicator, password: replicator-secret }
                """.formatted(
                name, address, port, apiPort, etcdPort, postgresPrograms, home, ADMIN.user(), ADMIN.password()));
        Child patroni =
                Child.start(ServerAccount.command(home, List.of(Programs.require("patroni"), config.toString())));
        Node node = new Node(name, address, apiPort, config, patroni);
        try {
            node.await(role);
        } catch (AssertionError e) {
            node.close();
            throw e;
        }
        return node;
    }
}
