package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.OnServers;
import advisorylock.harness.PgBouncer;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** One member's faults: each is named, costs the server little, and ends by itself. */
@Execution(ExecutionMode.CONCURRENT)
class IsolationIT {
    @OnServers
    void startsWithEveryMemberDownAndNamesEachFaultOfTheNetwork(Launcher launcher) {
        try (Server server = launcher.shared();
                Relay relay = new Relay(server)) {
            Planted.holder(server, "job");
            relay.set(Relay.Mode.REFUSE);
            String config = Configs.fast(Configs.cluster("db", plainUrl(server, relay)))
                    + "sampling.timeout = 3s, unnamed.max-hold = 1s";
            try (Exporter exporter = Planted.command(config).start()) {
                Members.awaitDown(exporter, "db", "connect", "refused", "host and port");
                assertThat(exporter.get("/-/ready").statusCode()).isEqualTo(200);

                relay.set(Relay.Mode.DROP);
                Members.awaitDown(exporter, "db", "timeout", "sampling.timeout");
                relay.set(Relay.Mode.HANG_UP_AFTER_LOGIN);
                Members.awaitDown(exporter, "db", "connect", "closed the connection");

                relay.set(Relay.Mode.PASS);
                assertThat(Members.awaitUp(exporter, "db").value("overdue_holds", "lock", "unnamed"))
                        .isOne();
                Wait.patiently().until(() -> !exporter.logLines("event=overdue").isEmpty());
                Planted.assertHidden(exporter);
            }
        }
    }

    @OnServers
    void wrongPasswordIsTriedOnceAnIntervalUntilItsFileIsRotated(Launcher launcher) {
        Path password = Scratch.file("password", "stale-secret\n");
        try (Server server = launcher.shared();
                Relay relay = new Relay(server)) {
            Instant start = Instant.now();
            String url = Configs.url(server.engine(), relay.member());
            ExporterCommand command = Planted.command(
                    Configs.fast(Members.withPasswordFile("db", url, Account.MONITOR.user(), password)));
            try (Exporter exporter = command.start()) {
                Members.awaitDown(exporter, "db", "auth", "password-file");
                exporter.afterSamples(5);
                int logins = relay.accepted();
                assertThat((double) logins)
                        .isLessThanOrEqualTo(exporter.afterSamples(0).value("samples_total") + 1)
                        .isLessThanOrEqualTo(
                                Duration.between(start, Instant.now()).toMillis() / 250.0);
                assertThat(exporter.logLines("reason=auth")).hasSize(1);
                Planted.assertHidden(command.run("check").output());

                Unchecked.run(() -> Files.delete(password));
                Members.awaitDown(exporter, "db", "auth", "does not exist");
                Members.replace(password, Account.MONITOR.password() + "\r\n");
                Members.awaitUp(exporter, "db");
            }
        }
    }

    @OnServers
    void serverItselfEndsASampleThatHangsAndNoTransactionStaysOpen(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = Planted.command(Configs.fast(server.cluster("db")) + "sampling.timeout = 2s")
                        .start()) {
            boolean postgres = server.engine().isPostgres();
            Planted.holder(server, "job");
            Members.awaitUp(exporter, "db");
            if (postgres) {
                assertThat(server.query("SELECT count(*) FROM pg_stat_activity WHERE state LIKE 'idle in%'"))
                        .isEqualTo("0");
            }
            try (Session blocker =
                    server.session(Account.admin(server.engine()), postgres ? "postgres" : "app", "dba")) {
                blocker.execute(
                        postgres
                                ? "BEGIN; LOCK TABLE pg_locks"
                                : "LOCK TABLES performance_schema.setup_consumers WRITE");
                Members.awaitDown(exporter, "db", "timeout");
                exporter.await(scrape -> assertThat(exporter.api("").toString()).contains("the sample took longer"));
                // On a busy machine our own timeout can win a round, and leave no connection for a moment.
                assertThat(Wait.patiently().until(() -> Footprint.connectionsTo(server), count -> count > 0))
                        .isOne();
            }
            Members.awaitUp(exporter, "db");
        }
    }

    @OnServers
    void connectionThatAFirewallForgotIsReplacedWithinTheSameSample(Launcher launcher) {
        try (Server server = launcher.shared();
                Relay relay = new Relay(server);
                Exporter exporter = Planted.command(
                                Configs.fast(Configs.cluster("db", Configs.url(server.engine(), relay.member())))
                                        + "sampling { interval = 3s, timeout = 6s }")
                        .start()) {
            Members.awaitUp(exporter, "db");
            // Just after a sample, so that none is under way.
            double failures = exporter.afterSamples(0).value("sample_failures_total");
            int logins = relay.accepted();
            relay.forgetConnections();

            Wait.patiently().until(() -> relay.accepted() > logins);
            assertThat(exporter.afterSamples(0).value("sample_failures_total")).isEqualTo(failures);
            assertThat(relay.open()).isOne();
        }
    }

    @OnServers({Engine.MYSQL, Engine.MARIADB})
    void saysGoodbyeWhenItReconnectsAndWhenItStops(Launcher launcher) {
        String aborted =
                "SELECT VARIABLE_VALUE FROM performance_schema.global_status WHERE VARIABLE_NAME = 'Aborted_clients'";
        try (Server server = launcher.start();
                Relay relay = new Relay(server)) {
            String before = server.query(aborted);
            String slowly = "sampling { interval = 1h, timeout = 1m }";
            String url = Configs.url(server.engine(), relay.member());
            try (Exporter exporter = Planted.command(Configs.fast(Configs.cluster("db", url)) + slowly)
                    .start()) {
                Members.awaitUp(exporter, "db");
                // A new interval brings a sample at once.
                exporter.writeConfig(
                        Configs.fast(Configs.cluster("db", plainUrl(server, relay))) + slowly.replace("1h", "50m"));
                exporter.signal("HUP");
                exporter.await(
                        scrape -> assertThat(scrape.value("samples_total")).isEqualTo(2));
                assertThat(relay.accepted()).isEqualTo(2);
                assertThat(exporter.stop()).isZero();
            }
            Wait.patiently().until(() -> Footprint.connectionsTo(server) == 0);
            assertThat(server.query(aborted)).isEqualTo(before);
        }
    }

    @Test
    void worksThroughPgBouncerInTransactionModeAndLeavesNothingOnItsBackends() {
        try (Server server = Launchers.first(Engine.POSTGRESQL).start();
                PgBouncer pooler = new PgBouncer(server, "default_pool_size = 1", "server_login_retry = 1");
                Exporter exporter = Planted.command(
                                Configs.fast(Configs.cluster("one", pooler.url()), Configs.cluster("two", pooler.url()))
                                        + "sampling.timeout = 3s")
                        .start()) {
            Planted.holder(server, "job");
            Members.awaitUp(exporter, "one");
            double failures = Members.awaitUp(exporter, "two").value("sample_failures_total");
            // Named statements would clash on the shared backend from their fifth use.
            Scrape later = exporter.afterSamples(8).where("db_cluster", "two");
            assertThat(later.value("sample_failures_total")).isEqualTo(failures);
            assertThat(later.value("holders", "lock", "unnamed")).isOne();
            assertThat(Unchecked.get(() -> settingsBehind(pooler))).isEqualTo("0 4MB 0");

            server.stop();
            exporter.await(scrape -> assertThat(scrape.problems()).hasSize(2).isSubsetOf("connect", "timeout"));
            server.start();
            Members.awaitUp(exporter, "one");
        }
    }

    private static String settingsBehind(PgBouncer pooler) throws SQLException {
        try (Connection client = DriverManager.getConnection(
                        "jdbc:" + pooler.url(), Account.MONITOR.user(), Account.MONITOR.password());
                ResultSet row = client.createStatement().executeQuery("""
                        SELECT concat_ws(' ', current_setting('statement_timeout'), current_setting('work_mem'),
                                         (SELECT count(*) FROM pg_prepared_statements))""")) {
            row.next();
            return row.getString(1);
        }
    }

    @Test
    void portOfAnotherKindOfServerIsAProblemAndNoCrash() {
        try (Server postgres = Launchers.first(Engine.POSTGRESQL).shared();
                Server mysql = Launchers.first(Engine.MYSQL, Engine.MARIADB).shared()) {
            int web = Scratch.freePort();
            String config = Configs.fast(
                    Configs.cluster("pg_at_mysql", Configs.url(Engine.POSTGRESQL, mysql.member())),
                    Configs.cluster(
                            "plain_pg_at_mysql", Configs.url(Engine.POSTGRESQL, mysql.member()), "tls.mode = disable"),
                    Configs.cluster("mysql_at_pg", Configs.url(Engine.MYSQL, postgres.member())),
                    Configs.cluster("pg_at_web", Configs.url(Engine.POSTGRESQL, "127.0.0.1:" + web)),
                    Configs.cluster("no_database", "postgresql://" + postgres.member() + "/missing"));
            try (Exporter exporter =
                    Planted.command(config + "sampling.timeout = 3s", "-Xmx48m").startOn(web)) {
                exporter.await(
                        scrape -> assertThat(scrape.problems()).hasSize(5).isSubsetOf("connect", "timeout"));
                Members.awaitDown(exporter, "no_database", "connect", "existing database");
            }
        }
    }

    /** The relay must be able to read the queries. The server's cache of logins may be cold. */
    private static String plainUrl(Server server, Relay relay) {
        return Configs.url(server.engine(), relay.member())
                + (server.engine().isPostgres()
                        ? "?sslmode=disable"
                        : "?sslMode=DISABLED&allowPublicKeyRetrieval=true");
    }
}
