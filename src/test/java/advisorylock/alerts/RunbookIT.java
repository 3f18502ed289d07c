package advisorylock.alerts;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The runbook's SQL does what the runbook says. */
class RunbookIT {
    @Test
    void everyBlockOfSqlIsARecipeUnderTest() {
        assertThat(Shipped.find("```sql\n(.*)", Shipped.text(Shipped.RUNBOOK)))
                .isEqualTo(Arrays.stream(Recipe.values()).map(Recipe::firstLine).toList());
    }

    @OnServers(POSTGRESQL)
    void postgresHolderIsFoundAndEndedOnlyWhileItHoldsTheKey(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session admin = server.admin();
            Session holder = server.session("invoicer").lock("-42").lock("-1,7");
            Session waiter = server.session("deploy").waitFor("-42");

            assertThat(Recipe.POSTGRES_IS_PRIMARY.run(admin)).containsExactly(Map.of("is_primary", "t"));
            assertThat(Recipe.POSTGRES_HOLDERS.run(admin))
                    .extracting("key", "granted", "session", "application_name")
                    .containsExactlyInAnyOrder(
                            tuple("-42", "t", id(holder), "invoicer"),
                            tuple("-1,7", "t", id(holder), "invoicer"),
                            tuple("-42", "f", id(waiter), "deploy"));
            assertThat(Recipe.WHO_HOLDS_MOST.run(admin)).containsExactly(Map.of("session", id(holder), "holds", "2"));

            assertThat(Recipe.POSTGRES_END_HOLDER.run(admin, 4711, holder.id())).isEmpty();
            assertThat(Recipe.POSTGRES_END_HOLDER.run(admin, "'42'", "'-42'", 4711, waiter.id()))
                    .isEmpty();
            assertThat(Recipe.POSTGRES_END_HOLDER.run(admin, "'42'", "'-1,7'", 4711, holder.id()))
                    .hasSize(1);
            Wait.patiently().until(() -> !waiter.isWaiting());
            assertThat(waiter.unlock("-42")).isTrue();
        }
    }

    @OnServers({MYSQL, MARIADB})
    void mysqlHolderIsFoundAndEnded(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session admin = server.admin();
            Session holder = server.session("invoicer").lock("nightly");
            Session waiter = server.session("deploy").waitFor("nightly");

            assertThat(Recipe.MYSQL_IS_PRIMARY.run(admin)).containsExactly(Map.of("is_primary", "1"));
            assertThat(Recipe.MYSQL_HOLDERS.run(admin))
                    .extracting("name", "status", "session")
                    .containsExactly(tuple("nightly", "GRANTED", id(holder)), tuple("nightly", "PENDING", id(waiter)));
            assertThat(Recipe.MYSQL_WHO_HOLDS.run(admin).get(0)).containsValue(id(holder));

            Recipe.MYSQL_END_HOLDER.run(admin, 4711, holder.id());
            Wait.patiently()
                    .untilAsserted(() ->
                            assertThat(Recipe.MYSQL_WHO_HOLDS.run(admin).get(0)).containsValue(id(waiter)));
        }
    }

    @OnServers(POSTGRESQL)
    void preparedTransactionIsNamedAndRolledBack(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session admin = server.admin();
            Session preparer = server.session("coordinator").execute("BEGIN", "SELECT pg_advisory_xact_lock(8)");
            String xid = preparer.query("SELECT txid_current()");
            preparer.execute("PREPARE TRANSACTION 'transfer'");
            List<Map<String, String>> holders;
            List<Map<String, String>> named;
            try {
                holders = Recipe.POSTGRES_HOLDERS.run(admin);
                named = Recipe.NAME_PREPARED.run(admin, 731, xid);
            } finally {
                Recipe.ROLL_BACK_PREPARED.run(admin, "its-gid", "transfer");
            }

            assertThat(holders).extracting("key", "session").containsExactly(tuple("8", null));
            assertThat(named).extracting("gid").containsExactly("transfer");
            assertThat(admin.tryLock("8")).isTrue();
        }
    }

    @OnServers(POSTGRESQL)
    void migrationThatWaitsForItselfIsFoundAndSoIsTheIndexItLeaves(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session admin = server.admin().execute("CREATE TABLE runbook_orders (id int)");
            Session holder = server.session("migration")
                    .execute("BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT pg_advisory_xact_lock(42)");
            Session builder = server.admin().blockOn("CREATE INDEX CONCURRENTLY half_built ON runbook_orders (id)");

            assertThat(Recipe.SESSIONS_BEHIND.run(admin, 4711, holder.id()))
                    .extracting("session")
                    .containsExactly(id(builder));

            builder.terminate();
            holder.terminate();
            assertThat(Recipe.INVALID_INDEXES.run(admin)).extracting("index").contains("half_built");
            admin.execute("DROP TABLE runbook_orders");
        }
    }

    @OnServers(POSTGRESQL)
    void cancellingTheWaiterLetsTheIndexFinishAndLeavesTheLockHeld(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session admin = server.admin().execute("CREATE TABLE runbook_items (id int)");
            Session holder = server.session("migration").lock("42");
            Session waiter = server.session("second migration").waitFor("42");
            server.admin().blockOn("CREATE INDEX CONCURRENTLY held_up ON runbook_items (id)");

            assertThat(Recipe.CANCEL_WAITER.run(admin, 4711, holder.id())).isEmpty();
            assertThat(Recipe.CANCEL_WAITER.run(admin, 4711, waiter.id())).hasSize(1);

            Wait.patiently().until(() -> Recipe.INVALID_INDEXES.run(admin).isEmpty());
            assertThat(holder.unlock("42")).isTrue();
            admin.execute("DROP TABLE runbook_items");
        }
    }

    @OnServers(POSTGRESQL)
    void keepalivesApplyToTheNextConnection(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session admin = server.admin();
            Recipe.KEEPALIVES.run(admin);
            Session next = server.session("job");
            admin.execute("ALTER ROLE app RESET ALL");

            assertThat(next.query("SHOW tcp_keepalives_idle")).isEqualTo("60");
            assertThat(next.query("SHOW tcp_keepalives_count")).isEqualTo("6");
        }
    }

    @OnServers(POSTGRESQL)
    void transactionLockReleasesItselfAndBoundedWaitGivesUp(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session job = server.session("job");

            Recipe.TRANSACTION_LOCK.run(job);
            Recipe.BOUNDED_WAIT.run(job);
            assertThat(server.session("rival").tryLock("42")).isTrue();

            assertThatThrownBy(() -> Recipe.BOUNDED_WAIT.run(job)).hasMessageContaining("lock timeout");
        }
    }

    @OnServers
    void idempotentJobFailsItsSecondRun(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session job = server.session("job");
            Recipe.RECORD_OF_WORK.run(job);
            Recipe.IDEMPOTENT_WORK.run(job);

            assertThatThrownBy(() -> Recipe.IDEMPOTENT_WORK.run(job))
                    .cause()
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            violation -> assertThat(violation.getSQLState()).startsWith("23"));
            job.execute("ROLLBACK", "DROP TABLE job_runs");
        }
    }

    private static String id(Session session) {
        return Long.toString(session.id());
    }
}
