package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launchers;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A quarter of a fleet falls sick, on both engines and in every way at once. */
class SickFleetIT {
    private static final int INTERVAL_SECONDS = 1;
    private static final int TIMEOUT_SECONDS = 4;
    private static final List<Relay.Mode> FAULTS =
            List.of(Relay.Mode.FREEZE, Relay.Mode.REFUSE, Relay.Mode.DROP, Relay.Mode.TRICKLE, Relay.Mode.FREEZE);

    private final List<Relay> relays = new ArrayList<>();

    @Test
    void fiftySickMembersOfTwoHundredHoldUpNeitherTheOthersNorScrapesNorShutdown() {
        try (Server postgres = Launchers.first(Engine.POSTGRESQL).shared();
                Server mysql = Launchers.first(Engine.MYSQL, Engine.MARIADB).shared();
                Exporter exporter = Planted.command(config(postgres, mysql)).start()) {
            // Only the exporter's memory can tell the age of a busy holder.
            Planted.holder(postgres, "job").keepBusy();
            Planted.holder(mysql, "job").keepBusy();
            Scrape before = awaitAllUp(exporter);

            IntStream.range(0, relays.size()).forEach(i -> relays.get(i).set(fault(i)));
            Wait.patiently().until(() -> countFreshlyUp(exporter) <= 150);
            Scrape sick = exporter.await(SickFleetIT::assertRightReasons);
            assertOthersKeepTheirPace(exporter, sick);
            Wait.patiently().untilAsserted(() -> assertThat(relays).allMatch(relay -> relay.open() <= 1));
            Planted.assertHidden(exporter);

            relays.forEach(relay -> relay.set(Relay.Mode.PASS));
            assertAgesWentOn(before, awaitAllUp(exporter));
            Wait.patiently().until(() -> Footprint.connectionsTo(postgres) + Footprint.connectionsTo(mysql) == 200);

            relays.forEach(relay -> relay.set(Relay.Mode.FREEZE));
            exporter.await(scrape -> assertThat(scrape.problems()).contains("timeout"));
            Instant signalled = Instant.now();
            assertThat(exporter.stop()).isZero();
            assertThat(Instant.now()).isBefore(signalled.plusSeconds(5));
            Planted.assertHidden(exporter.log());
        } finally {
            relays.forEach(Relay::close);
        }
    }

    private String config(Server... servers) {
        List<String> clusters = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            Server server = servers[i % servers.length];
            if (i < 50) {
                relays.add(new Relay(server));
                clusters.add(Configs.cluster(
                        "sick" + i, Configs.url(server.engine(), relays.get(i).member())));
            } else {
                clusters.add(server.cluster("well" + i));
            }
        }
        return Configs.fast(clusters.toArray(String[]::new))
                + "sampling { interval = %ds, timeout = %ds }".formatted(INTERVAL_SECONDS, TIMEOUT_SECONDS);
    }

    private static Relay.Mode fault(int member) {
        return FAULTS.get(member % FAULTS.size());
    }

    private static Scrape awaitAllUp(Exporter exporter) {
        return exporter.await(scrape -> assertThat(scrape.all("holders", "lock", "unnamed"))
                .hasSize(200)
                .allMatch(holders -> holders.value() == 1));
    }

    /** No member may be up on a sample that is older than interval + timeout. */
    private static int countFreshlyUp(Exporter exporter) {
        double oldest = System.currentTimeMillis() / 1000.0 - INTERVAL_SECONDS - TIMEOUT_SECONDS;
        Scrape scrape = exporter.scrape();
        Set<String> up = scrape.all("member_up").stream()
                .filter(member -> member.value() == 1)
                .map(member -> member.label("db_cluster"))
                .collect(Collectors.toSet());
        assertThat(scrape.all("sample_last_success_timestamp_seconds"))
                .noneMatch(success -> up.contains(success.label("db_cluster")) && success.value() < oldest - 1);
        return up.size();
    }

    private static void assertRightReasons(Scrape scrape) {
        for (int i = 0; i < 50; i++) {
            Scrape member = scrape.where("db_cluster", "sick" + i);
            assertThat(member.problems())
                    .as("sick%d, %s", i, fault(i))
                    .containsExactly(fault(i) == Relay.Mode.REFUSE ? "connect" : "timeout");
            assertThat(member.value("member_up")).isZero();
            assertThat(member.all("holders")).isEmpty();
            assertThat(member.value("sample_duration_seconds")).isLessThan(INTERVAL_SECONDS + TIMEOUT_SECONDS);
        }
    }

    /** Three attempts on a frozen member span eight intervals or more. Anything that waited for it would show three. */
    private static void assertOthersKeepTheirPace(Exporter exporter, Scrape start) {
        AtomicInteger scrapes = new AtomicInteger();
        Scrape end = exporter.await(scrape -> {
            scrapes.incrementAndGet();
            assertThat(attempts(scrape, "sick0")).isGreaterThanOrEqualTo(attempts(start, "sick0") + 3);
        });
        assertThat(scrapes).hasValueGreaterThan(5);
        for (int i = 50; i < 200; i++) {
            assertThat(attempts(end, "well" + i) - attempts(start, "well" + i)).isGreaterThan(5);
        }
    }

    private static double attempts(Scrape scrape, String cluster) {
        return scrape.value("samples_total", "db_cluster", cluster);
    }

    private static void assertAgesWentOn(Scrape before, Scrape after) {
        for (int i = 0; i < 50; i++) {
            assertThat(heldSince(after.where("db_cluster", "sick" + i)))
                    .isLessThan(heldSince(before.where("db_cluster", "sick" + i)) + TIMEOUT_SECONDS);
        }
        assertThat(after.all("interrupted_holds_total")).allMatch(interrupted -> interrupted.value() == 0);
    }

    private static double heldSince(Scrape member) {
        return member.value("sample_last_success_timestamp_seconds")
                - member.value("held_age_seconds", "lock", "unnamed");
    }
}
