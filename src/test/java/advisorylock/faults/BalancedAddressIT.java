package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import java.util.function.Function;

class BalancedAddressIT {
    @OnServers(Engine.POSTGRESQL)
    void readerAddressThatLeadsToTwoStandbysInTurnIsBalancedAndInterruptsNothing(Launcher launcher) {
        try (Server primary = launcher.start();
                Server first = primary.standby();
                Server second = primary.standby();
                Relay balancer = new Relay(first)) {
            first.session("report").lock("1");
            second.session("report").lock("2");
            // A change of the URL makes the exporter reconnect, as it does by itself every few minutes.
            Function<Integer, String> config = turn -> Configs.fast(Configs.cluster(
                    "db",
                    Configs.url(Engine.POSTGRESQL, balancer.member()) + "?application_name=turn" + turn,
                    "replicas-only = true"));
            try (Exporter exporter = Exporter.start(config.apply(0))) {
                exporter.await(scrape ->
                        assertThat(scrape.where("key", "1").all("key_waiters")).hasSize(1));
                for (int turn = 1; turn <= 2; turn++) {
                    String key = turn == 1 ? "2" : "1";
                    balancer.leadTo(turn == 1 ? second : first);
                    exporter.writeConfig(config.apply(turn));
                    exporter.signal("HUP");
                    exporter.await(scrape -> assertThat(scrape.where("key", key).all("key_waiters"))
                            .hasSize(1));
                }
                Scrape scrape = exporter.scrape();
                assertThat(scrape.problems()).containsExactly("balanced");
                assertThat(scrape.value("interrupted_holds_total")).isZero();
            }
        }
    }
}
