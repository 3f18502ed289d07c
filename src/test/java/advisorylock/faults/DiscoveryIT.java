package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.OnServers;
import advisorylock.harness.Programs;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Members that come and go behind a name. The JVM's hosts file stands in for DNS. */
@Execution(ExecutionMode.CONCURRENT)
class DiscoveryIT {
    private static final String INTERRUPTED = "interrupted_holds_total";

    private final Path hosts = Scratch.path("hosts");
    private final int port = Scratch.freePort();

    @OnServers
    void aReplicaJoinsAndTakesOverAndTheOldPrimaryLeaves(Launcher launcher) {
        boolean postgres = launcher.engine().isPostgres();
        Members.replace(hosts, "127.0.0.2 db.test");
        try (Server primary = launcher.start();
                Server replica = postgres ? primary.standby() : launcher.start("read_only=ON");
                Relay toPrimary = new Relay(primary, new InetSocketAddress("127.0.0.2", port));
                Relay toReplica = new Relay(replica, new InetSocketAddress("127.0.0.3", port));
                Exporter exporter = start(Configs.fast(discovered("db", launcher.engine(), port)))) {
            Planted.holder(primary, "job").keepBusy();
            double age = age(
                    exporter.await(scrape -> assertThat(age(scrape, toPrimary)).isGreaterThan(2)), toPrimary);
            exporter.restart();
            assertThat(age(awaitMembers(exporter, toPrimary), toPrimary)).isGreaterThan(age);

            int logins = toPrimary.accepted();
            Members.replace(hosts, "127.0.0.3 db.test\n127.0.0.2 db.test");
            assertThat(age(awaitMembers(exporter, toPrimary, toReplica), toPrimary))
                    .isGreaterThan(age);

            Members.replace(hosts, "");
            exporter.await(scrape -> scrape.one("cluster_problem", "reason", "discovery"));
            assertThat(membersUp(exporter.afterSamples(2))).containsExactly(toPrimary.member(), toReplica.member());
            assertThat(toPrimary.accepted()).isEqualTo(logins);

            // The name forgets the old primary before the new one is promoted.
            Members.replace(hosts, "127.0.0.3 db.test");
            awaitMembers(exporter, toReplica);
            Wait.patiently().until(() -> toPrimary.open() == 0);
            primary.stop();
            replica.execute(postgres ? "SELECT pg_promote()" : "SET GLOBAL read_only = OFF");
            Planted.holder(replica, "job");
            Scrape after = exporter.await(scrape -> {
                assertThat(scrape.value("member_primary")).isOne();
                assertThat(scrape.value("holders", "lock", "unnamed")).isOne();
                assertThat(scrape.value(INTERRUPTED, "member", toPrimary.member()))
                        .isOne();
            });
            assertThat(after.all(INTERRUPTED).stream()
                            .mapToDouble(Series::value)
                            .sum())
                    .isOne();
            assertThat(after.all("cluster_problem")).isEmpty();
            Wait.patiently().until(() -> exporter.logLines("event=interrupted").size() == 1);
            assertThat(exporter.logLines("discovery fails")).hasSize(1);
            Planted.assertHidden(exporter);
        }
    }

    @Test
    void aResolverThatHangsFromTheStartShowsItsClusterAsDownAndDelaysNoOther() {
        // Opening a pipe that nobody writes to never returns.
        Programs.run("mkfifo", hosts.toString()).orFail();
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared();
                Exporter exporter = start(Configs.fast(discovered("db", server.engine(), port), server.cluster("plain"))
                        + "sampling.timeout = 5s")) {
            Members.awaitUp(exporter, "plain");
            Members.awaitDown(exporter, "db", "connect", "no answer from DNS");
            Scrape scrape = exporter.scrape();
            assertThat(scrape.one("cluster_problem").labels()).containsValues("db", "discovery");
            assertThat(scrape.value("samples_total", "db_cluster", "plain")).isGreaterThan(2);
            assertThat(exporter.stop()).isZero();
        }
    }

    @Test
    void neitherAnAnswerNorAReloadTakesDiscoveredMembersPastALimit() {
        String config = Configs.fast(discovered("db", Engine.POSTGRESQL, port)) + "sampling.interval = 1s\n";
        Members.replace(hosts, addresses("db", 1, 30));
        try (Exporter exporter = start(config)) {
            exporter.await(scrape -> assertThat(scrape.all("member_up")).hasSize(30));
            exporter.writeConfig(config + LimitsIT.rules(1_000));
            exporter.signal("HUP");
            Wait.patiently()
                    .until(() -> !exporter.logLines("reload refused", "members times lock names")
                            .isEmpty());

            Members.replace(hosts, addresses("db", 1, 5_001));
            Scrape refused = exporter.await(scrape -> scrape.one("cluster_problem", "reason", "discovery"));
            assertThat(refused.all("member_up")).hasSize(30);
            assertThat(exporter.api("").toString()).contains("limit of 5000 members");
        }
    }

    @Test
    void eightyClustersOfThreeFitTheChartsMemoryWhileATenthOfTheMembersAreReplacedAgainAndAgain() {
        try (Server server = Launchers.first(Engine.POSTGRESQL)
                .start("listen_addresses=127.0.0.1,127.0.0.2,127.0.0.3,127.0.0.4,127.0.0.5", "max_connections=400")) {
            server.session("job").lockRange(1, 10);
            // Each cluster has three addresses in a row, beginning with this one.
            int[] first = IntStream.generate(() -> 1).limit(80).toArray();
            Members.replace(hosts, hostsOf(first));
            String config = Configs.fast(IntStream.range(0, 80)
                            .mapToObj(i -> discovered("db" + i, server.engine(), server.port()))
                            .toArray(String[]::new))
                    + "sampling { interval = 2s, timeout = 1m }";
            try (Exporter exporter = start(config, "-XX:MaxRAM=512m")) {
                int series = awaitFleet(exporter, first, server).series().size();
                for (int replaced = 0; replaced < 96; replaced += 24) {
                    IntStream.range(replaced, replaced + 24).forEach(i -> first[i % 80]++);
                    Members.replace(hosts, hostsOf(first));
                    awaitFleet(exporter, first, server);
                }
                Scrape end = exporter.afterSamples(1);
                assertThat(end.series()).hasSize(series);
                assertThat(end.all("sample_failures_total")).allMatch(failures -> failures.value() == 0);
                assertThat(end.all(INTERRUPTED)).allMatch(count -> count.value() == 0);
                assertThat(end.value("process_resident_memory_bytes")).isLessThan(384 << 20);
                Wait.patiently().until(() -> Footprint.connectionsTo(server) == 240);
            }
        }
    }

    private static Scrape awaitFleet(Exporter exporter, int[] first, Server server) {
        List<String> expected = hostsOf(first)
                .lines()
                .map(line -> line.replace(" ", ":" + server.port() + " "))
                .sorted()
                .toList();
        return exporter.await(scrape -> assertThat(scrape.all("key_held_age_seconds", "key", "1").stream()
                        .map(hold -> hold.label("member") + " " + hold.label("db_cluster") + ".test")
                        .sorted()
                        .toList())
                .isEqualTo(expected));
    }

    private static String hostsOf(int[] first) {
        return IntStream.range(0, first.length)
                .mapToObj(i -> addresses("db" + i, first[i], 3))
                .collect(Collectors.joining());
    }

    private static String addresses(String cluster, int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(i -> "127.0.%d.%d %s.test\n".formatted(i / 256, i % 256, cluster))
                .collect(Collectors.joining());
    }

    private static Scrape awaitMembers(Exporter exporter, Relay... members) {
        return exporter.await(scrape -> {
            assertThat(scrape.all("member_up")).hasSameSizeAs(members);
            assertThat(membersUp(scrape))
                    .isEqualTo(Stream.of(members).map(Relay::member).toList());
        });
    }

    private static List<String> membersUp(Scrape scrape) {
        return scrape.all("member_up").stream()
                .filter(up -> up.value() == 1)
                .map(up -> up.label("member"))
                .toList();
    }

    private static double age(Scrape scrape, Relay member) {
        return scrape.value("held_age_seconds", "member", member.member(), "lock", "unnamed");
    }

    private static String discovered(String name, Engine engine, int port) {
        String url = Configs.url(engine, name + ".test:" + port)
                + (engine.isPostgres() ? "" : "?allowPublicKeyRetrieval=true");
        return Configs.cluster(name, url, "discovery = dns", "tls.mode = disable");
    }

    private Exporter start(String config, String... javaOptions) {
        return Planted.command(config, "-Djdk.net.hosts.file=" + hosts, String.join(" ", javaOptions))
                .start();
    }
}
