package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launchers;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.track.History;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** Lock churn, server restarts and reloads, round after round, with a {@link Footprint} taken after each. */
public final class Soak {
    private static final int CLUSTERS_PER_SERVER = 5;
    private static final int FILLERS = 25;

    /** An interrupted hold is reported under its name for 15 minutes, so ever new names would look like a leak. */
    private static final int RULE_NAMES = 3;

    private final CertificateAuthority ca = new CertificateAuthority();
    private final int deadPort = Scratch.freePort();
    private final List<Server> servers = Launchers.of().stream()
            .filter(Launchers::isAvailable)
            .map(launcher -> launcher.start(ca.serverSettings(launcher.engine(), "127.0.0.1", "localhost")))
            .toList();
    private final Exporter exporter = Exporter.start(config(0));

    private Soak() {}

    public static void main(String[] arguments) {
        System.exit(new Soak().staysFlatFor(Duration.ofMinutes(Long.parseLong(arguments[0]))) ? 0 : 1);
    }

    private boolean staysFlatFor(Duration duration) {
        servers.forEach(server -> System.out.println(server.engine().id() + " " + server.version()));
        fillHistory();
        servers.forEach(Soak::churn);
        List<Footprint> footprints = new ArrayList<>();
        Instant end = Instant.now().plus(duration);
        for (int round = 1; Instant.now().isBefore(end); round++) {
            Server server = servers.get(round % servers.size());
            if (round / servers.size() % 2 == 0) {
                server.stop();
            } else {
                server.kill();
            }
            reload("clusters = [", 0);
            server.start();
            churn(server);
            reload(config(round), 1);
            exporter.await(scrape -> assertThat(scrape.all("member_up"))
                    .allMatch(up -> up.value() == 1 || up.has("db_cluster", "dead")));
            exporter.afterSamples(20);
            exporter.api("limit=1000");
            Footprint footprint = Footprint.of(exporter, servers);
            System.out.println("round " + round + ": " + footprint);
            assertThat(footprint.connections()).isLessThanOrEqualTo((long) CLUSTERS_PER_SERVER * servers.size());
            footprints.add(footprint);
        }
        assertThat(exporter.logLines("internal error")).isEmpty();
        return Footprint.isFlat(footprints);
    }

    /** The history is bounded, but would otherwise fill up during the rounds and look like a leak. */
    private void fillHistory() {
        reload(config(0) + "unnamed.max-hold = 1ms", 1);
        for (int ended = 0; ended < 2 * History.SIZE; ended += FILLERS * CLUSTERS_PER_SERVER) {
            Server server = servers.get(ended / (FILLERS * CLUSTERS_PER_SERVER) % servers.size());
            // With waiters, like the holds of the rounds, so that an entry is as large as the one that replaces it.
            List<Session> sessions = new ArrayList<>();
            for (int i = 0; i < FILLERS; i++) {
                sessions.add(server.session("holder").lock("filler" + i));
                sessions.add(0, server.session("waiter").waitFor("filler" + i));
            }
            exporter.afterSamples(2);
            sessions.forEach(Session::terminate);
        }
        exporter.afterSamples(2);
        assertThat(exporter.get("/api/v1/history?limit=10000").body().split("ended_by", -1))
                .hasSize(History.SIZE + 1);
    }

    private void reload(String config, int success) {
        exporter.writeConfig(config);
        exporter.signal("HUP");
        exporter.await(scrape -> assertThat(scrape.value("exporter_config_last_reload_successful"))
                .isEqualTo(success));
    }

    /** Each round renames a rule, and replaces one cluster of each server by one that was never there before. */
    private String config(int round) {
        List<String> clusters = new ArrayList<>();
        clusters.add(Configs.cluster("dead", Configs.url(Engine.POSTGRESQL, "127.0.0.1:" + deadPort)));
        for (Server server : servers) {
            for (int i = 0; i < CLUSTERS_PER_SERVER; i++) {
                clusters.add(Configs.cluster(
                        "db_" + server.port() + "_" + (i == 0 ? "round" + round : i),
                        Configs.url(server.engine(), (i % 2 == 0 ? "localhost:" : "127.0.0.1:") + server.port()),
                        "tls.ca-file = \"" + ca.caFile() + "\""));
            }
        }
        return Configs.fast(clusters.toArray(String[]::new)) + """
                sampling.interval = 500ms
                locks = [ { name = job_%d, key = forgotten, max-hold = 1s } ]
                """.formatted(round % RULE_NAMES);
    }

    /** A forgotten lock with a waiter, and sessions that keep replacing their keys with new ones. */
    private static void churn(Server server) {
        server.session("holder").lock("forgotten");
        server.session("waiter").waitFor("forgotten");
        String releaseAll =
                server.engine().isPostgres() ? "SELECT pg_advisory_unlock_all()" : "SELECT RELEASE_ALL_LOCKS()";
        for (int i = 1; i <= 4; i++) {
            Session worker = server.session("worker-" + i);
            long holdNanos = Duration.ofMillis(400).multipliedBy(i).toNanos();
            worker.repeat(() -> {
                worker.execute(releaseAll).lockRange(ThreadLocalRandom.current().nextLong(1L << 60), 50);
                LockSupport.parkNanos(holdNanos);
            });
        }
    }
}
