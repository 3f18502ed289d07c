package advisorylock.scenario;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.awaitDiagnosis;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.flywaydb.core.Flyway;

/** Migrations that hang. */
class MigrationIT {
    @Scenario
    void realFlywayIsNamedWhileItMigrates(Launcher launcher) throws Exception {
        Path migrations = Scratch.directory("migrations");
        // The migration stays open until the test releases the key that it asks for.
        Files.writeString(
                migrations.resolve("V1__slow.sql"),
                launcher.engine().isPostgres() ? "SELECT pg_advisory_xact_lock(42);" : "DO GET_LOCK('42', 600);");
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            Session gate = server.session("gate").lock("42");
            Flyway flyway = Flyway.configure()
                    .driver(server.engine().isPostgres() ? "org.postgresql.Driver" : "com.mysql.cj.jdbc.Driver")
                    .dataSource(server.jdbcUrl("app"), Account.APP.user(), Account.APP.password())
                    .locations("filesystem:" + migrations)
                    .load();
            FutureTask<Integer> migration = new FutureTask<>(() -> flyway.migrate().migrationsExecuted);
            new Thread(migration).start();

            Scrape migrating = exporter.await(scrape -> {
                assertThat(scrape.value("waiters", "lock", "unnamed")).isOne();
                assertThat(scrape.value("holders", "lock", "flyway")).isOne();
            });
            assertThat(migrating.value("hold_limit_seconds", "lock", "flyway")).isEqualTo(15 * 60);

            gate.unlock("42");
            assertThat(migration.get()).isOne();
            awaitValue(exporter, 0, "holders", "lock", "flyway");
        }
    }

    @Scenario(POSTGRESQL)
    void migrationThatBlocksItsOwnConcurrentIndexShowsAsBlockedAge(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            Session indexer = server.session("migration").execute("CREATE TABLE orders (id int)");
            Session locker = server.session("migration")
                    .execute(
                            "BEGIN ISOLATION LEVEL REPEATABLE READ",
                            "SELECT pg_try_advisory_xact_lock(77433833903597)");
            Truth blocked = Truth.of(() -> indexer.blockOn("CREATE INDEX CONCURRENTLY ON orders (id)"));

            Scrape stuck = awaitAbove(exporter, 1.5, "blocked_age_seconds", "lock", "flyway");

            assertThat(stuck.value("blocked_age_seconds", "lock", "flyway"))
                    .isLessThan(blocked.greatestAge(stuck.value(Truth.SAMPLED_AT)));
            assertZero(stuck, "waiters");
            awaitDiagnosis(exporter, "flyway", "idle_in_transaction");
            locker.execute("COMMIT");
            awaitValue(exporter, 0, "blocked_age_seconds", "lock", "flyway");
        }
    }
}
