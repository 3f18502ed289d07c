package advisorylock.alerts;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.POSTGRESQL;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launchers;
import advisorylock.harness.Programs;
import advisorylock.harness.Prometheus;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Four clusters, watched by two exporter replicas and a Prometheus with the shipped rules. In {@code billing}
 * everything goes wrong at once, {@code shop} has one healthy hold, the only server of {@code legacy} is down,
 * and {@code reports} lists only a replica.
 */
final class TroubledFleet {
    private static final String BILLING_LOCKS = """
            locks = [
              { name = nightly, key = "42", max-hold = 1s }
              { name = export, key = "43", team = payments }
              { name = reindex, key = "44" }
              { name = scheduler, key = "666,999", kind = leader, min-holders = 1 }
            ]""";

    private final Deque<Runnable> closers = new ArrayDeque<>();
    Prometheus prometheus;
    Session forgetful;

    void stage() {
        Programs.require("prometheus");
        Server shop = own(Launchers.first(MARIADB).shared());
        Server primary = own(Launchers.first(POSTGRESQL).start());
        Server standby = own(primary.standby());
        Server down = own(primary.standby());
        down.stop();
        Server replica = own(primary.standby());
        String config = Configs.fast(
                Configs.cluster(
                        "billing",
                        Configs.url(POSTGRESQL, primary.member(), standby.member(), down.member()),
                        BILLING_LOCKS),
                shop.cluster("shop"),
                down.cluster("legacy"),
                replica.cluster("reports"));
        prometheus = own(new Prometheus("""
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ['%s']
                scrape_configs:
                  - job_name: any-name
                    static_configs:
                      - targets: ['127.0.0.1:%d', '127.0.0.1:%d']
                        labels: {cluster: eu-1, namespace: prod}
                """.formatted(
                        Shipped.RULES.toAbsolutePath(),
                        own(Exporter.start(config)).port(),
                        own(Exporter.start(config)).port())));

        standby.session("reindexer").lock("44");
        awaitOnBothReplicas("advisory_lock_key_held_age_seconds{lock='reindex'}");
        standby.restart();

        shop.session("checkout").lock("cart");
        primary.session("exporter").lock("43").keepBusy();
        standby.session("exporter").lock("43");
        forgetful = primary.session("invoicer")
                .lock("42")
                .execute("CREATE TABLE invoices (id int)", "BEGIN", "LOCK invoices");
        primary.session("deploy").waitFor("42");
        primary.session("deploy").waitFor("42");
        primary.session("report").blockOn("SELECT * FROM invoices");

        awaitOnBothReplicas("advisory_lock_interrupted_holds_total == 1");
        awaitOnBothReplicas("advisory_lock_duplicated_keys == 1");
        awaitOnBothReplicas("advisory_lock_overdue_waiters == 2");
        awaitOnBothReplicas("advisory_lock_verdict_stuck_seconds");
        awaitOnBothReplicas("advisory_lock_blocked_age_seconds > 0");
        awaitOnBothReplicas("count by (instance) (advisory_lock_key_held_age_seconds) == 4");
    }

    /** Ends whatever was started, also when staging failed half-way. */
    void close() {
        closers.forEach(Runnable::run);
    }

    private void awaitOnBothReplicas(String condition) {
        Wait.patiently()
                .alias(condition)
                .until(() -> prometheus.query(condition).size() == 2);
    }

    private <T extends AutoCloseable> T own(T resource) {
        closers.push(() -> Unchecked.run(resource::close));
        return resource;
    }
}
