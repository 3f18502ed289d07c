package advisorylock.scenario;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.awaitDiagnosis;
import static advisorylock.scenario.Watch.locks;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.Predicate;

/** Advice names the session that is really in the way, and following it spares the holder. */
class AdviceIT {
    private static final String RULES = "locks = [{ name = migration, key = \"5\", max-hold = 1s }]";

    @Scenario(POSTGRESQL)
    void concurrentIndexBehindAWaiterIsCuredByCancellingThatWait(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server, RULES)) {
            Session holder = server.session("migration")
                    .execute("CREATE TABLE orders (id int)")
                    .lock("5");
            Session waiter = server.session("second-migration").waitFor("5");
            Session indexer = server.session("migration").blockOn("CREATE INDEX CONCURRENTLY by_id ON orders (id)");

            JsonNode hold = awaitHold(
                    exporter, seen -> seen.at("/waiters/0/blocked_age_seconds").asDouble() > 1.5);
            assertThat(hold.at("/advice/summary").asText())
                    .contains("Session " + waiter.id(), "blocks session " + indexer.id(), "Do not end the holder");
            String statement = hold.at("/advice/statement").asText();
            assertThat(Commands.run(exporter, "locks").orFail().stdout())
                    .contains("The waiter " + waiter.id() + " has blocked another session", statement)
                    .doesNotContain("pg_terminate_backend");

            assertThat(server.query(statement)).as(statement).isEqualTo("t");

            Wait.patiently()
                    .until(() -> "t"
                            .equals(holder.query(
                                    "SELECT indisvalid FROM pg_index WHERE indexrelid = 'by_id'::regclass")));
            assertThat(waiter.tryLock("5")).isFalse();
            assertThat(holder.unlock("5")).isTrue();
        }
    }

    @Scenario
    void holderWhoseAlterTableWaitsIsBlockedByTheOpenTransaction(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server, RULES)) {
            Session report =
                    server.session("report").execute("CREATE TABLE orders (id int)", "BEGIN", "SELECT * FROM orders");
            Session holder = server.session("migration").lock("5");
            holder.inBackground(() -> holder.execute("ALTER TABLE orders ADD COLUMN total int"));

            awaitDiagnosis(exporter, "migration", "blocked");
            JsonNode hold =
                    awaitHold(exporter, seen -> seen.at("/advice/statement").isTextual());
            assertThat(hold.at("/holder/blocked_by"))
                    .extracting(JsonNode::asLong)
                    .containsExactly(report.id());
            String statement = hold.at("/advice/statement").asText();
            assertThat(Commands.run(exporter, "locks").orFail().stdout())
                    .contains("Blocked by session: " + report.id(), statement);

            server.execute(statement);

            awaitHold(exporter, seen -> seen.at("/holder/blocked_by").isEmpty());
            holder.execute("SELECT total FROM orders");
            assertThat(holder.unlock("5")).isTrue();
        }
    }

    @Scenario(POSTGRESQL)
    void holdersTransactionHasAnAgeOfItsOwn(Launcher launcher) {
        try (Server server = launcher.shared()) {
            assertTransactionAge(server);
        }
    }

    @Scenario({MYSQL, MARIADB})
    void holdersTransactionHasAnAgeWhereTheServerRecordsTransactions(Launcher launcher) {
        try (Server server = launcher.start()) {
            server.execute(
                    "UPDATE performance_schema.setup_instruments SET ENABLED = 'YES', TIMED = 'YES' WHERE NAME = 'transaction'",
                    "UPDATE performance_schema.setup_consumers SET ENABLED = 'YES' WHERE NAME = 'events_transactions_current'",
                    "GRANT SELECT ON performance_schema.events_transactions_current TO " + Account.MONITOR.user());
            assertTransactionAge(server);
        }
    }

    private static void assertTransactionAge(Server server) {
        Session holder = server.session("migration").lock("5");
        try (Exporter exporter = watch(server, RULES)) {
            assertThat(awaitHold(exporter, seen -> seen.get("overdue").asBoolean())
                            .at("/holder/transaction_age_seconds")
                            .isNull())
                    .isTrue();
            Truth began = Truth.of(() -> holder.execute("BEGIN", "SELECT 1"));

            JsonNode hold = awaitHold(
                    exporter, seen -> seen.at("/holder/transaction_age_seconds").asDouble() > 1);

            assertThat(hold.at("/holder/transaction_age_seconds").asDouble())
                    .isLessThan(began.greatestAge(Truth.now()))
                    .isLessThan(hold.get("held_age_seconds").asDouble());
            assertThat(Commands.run(exporter, "locks").orFail().stdout())
                    .containsPattern("Transaction open for: [1-9]");
        }
    }

    private static JsonNode awaitHold(Exporter exporter, Predicate<JsonNode> condition) {
        return Wait.patiently()
                .until(
                        () -> locks(exporter, "lock=migration"),
                        holds -> holds.size() == 1 && condition.test(holds.get(0)))
                .get(0);
    }
}
