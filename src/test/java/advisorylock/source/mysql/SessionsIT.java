package advisorylock.source.mysql;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Wait.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Unchecked;
import advisorylock.lock.Activity;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Identity;
import advisorylock.lock.Sample;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.Wait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a sample says about holders, and about the sessions in their way. */
class SessionsIT {
    @OnServers({MYSQL, MARIADB})
    void aHolderThatWaitsForATableNamesItsBlockersAndTheirs(Launcher launcher) {
        try (Server server = launcher.shared();
                DirectReader reader = new DirectReader(server)) {
            server.execute(
                    "CREATE TABLE IF NOT EXISTS app.orders (id INT)", "CREATE TABLE IF NOT EXISTS app.other (id INT)");
            Session report = server.session("report").execute("BEGIN", "SELECT * FROM orders");
            assertThat(Unchecked.get(() -> report.connection().isValid(0))).isTrue();
            server.session("bystander").execute("BEGIN", "SELECT * FROM other");
            Session alter = server.session("alter").blockOn("ALTER TABLE orders ADD COLUMN note INT");
            Session holder = server.session("billing").lock("job").blockOn("SELECT * FROM orders");

            Sample sample = awaitWaits(reader, 2);

            assertThat(sample.held().get(0).session().activity().state()).isEqualTo(State.WAITING);
            assertThat(blockersOf(holder, sample)).singleElement().satisfies(blocker -> {
                assertThat(blocker.id()).isEqualTo(alter.id());
                assertThat(blocker.activity().state()).isEqualTo(State.WAITING);
            });
            assertThat(blockersOf(alter, sample)).singleElement().satisfies(blocker -> {
                assertThat(blocker.id()).isEqualTo(report.id());
                assertThat(blocker.identity()).isEqualTo(new Identity("app", "app", "report", "127.0.0.1"));
                assertThat(blocker.activity().statement().toString()).contains("orders");
            });
            assertThat(sample.problems()).isEmpty();
            alter.terminate();
        }
    }

    @OnServers({MYSQL, MARIADB})
    void aHoldersAlterTableIsBlockedByAnOpenTransactionAndItsWriteByAGlobalReadLock(Launcher launcher) {
        try (Server server = launcher.shared();
                DirectReader reader = new DirectReader(server)) {
            server.execute("CREATE TABLE IF NOT EXISTS app.invoices (id INT)");
            Session report = server.session("report").execute("BEGIN", "SELECT * FROM invoices");
            Session migration =
                    server.session("flyway").lock("job").blockOn("ALTER TABLE invoices ADD COLUMN note INT");
            assertThat(blockersOf(migration, awaitWaits(reader, 1)))
                    .extracting(advisorylock.lock.Session::id)
                    .containsExactly(report.id());
            migration.terminate();
            report.terminate();

            Session backup = server.admin().execute("FLUSH TABLES WITH READ LOCK");
            Session writer = server.session("cron").lock("job").blockOn("INSERT INTO invoices (id) VALUES (1)");
            assertThat(blockersOf(writer, awaitWaits(reader, 1)))
                    .extracting(advisorylock.lock.Session::id)
                    .containsExactly(backup.id());
        }
    }

    @OnServers({MYSQL, MARIADB})
    void optionalPrivilegesShowATransactionsAgeAndAWaitForAMyisamTable(Launcher launcher) {
        try (Server server = launcher.shared();
                DirectReader documented = new DirectReader(server);
                DirectReader reader = new DirectReader(server, DirectReader.fullyGranted(server))) {
            server.execute(
                    "UPDATE performance_schema.setup_instruments SET enabled = 'YES', timed = 'YES' WHERE name = 'transaction'",
                    "UPDATE performance_schema.setup_consumers SET enabled = 'YES' WHERE name = 'events_transactions_current'",
                    "CREATE TABLE IF NOT EXISTS app.jobs (id INT)",
                    "CREATE TABLE IF NOT EXISTS app.legacy ENGINE = MyISAM AS SELECT 1 AS id UNION SELECT 2");
            Session holder = server.session("billing").lock("job");
            assertThat(activity(reader).transactionAgeNanos()).isEqualTo(Activity.NO_TRANSACTION_AGE);

            long before = System.nanoTime();
            holder.execute("BEGIN", "SELECT * FROM jobs").sleep(0.2).execute("SELECT 1");
            Activity open = patiently().until(() -> activity(reader), now -> now.state() != State.ACTIVE);
            assertThat(open.state()).isEqualTo(State.IDLE_IN_TRANSACTION);
            assertThat(open.transactionAgeNanos()).isBetween(190_000_000L, System.nanoTime() - before);
            assertThat(activity(documented).transactionAgeNanos()).isEqualTo(Activity.NO_TRANSACTION_AGE);
            assertThat(documented.sample().problems()).isEmpty();
            holder.execute("COMMIT");
            assertThat(activity(reader).transactionAgeNanos()).isEqualTo(Activity.NO_TRANSACTION_AGE);

            Session slow = server.session("report");
            slow.inBackground(() -> slow.execute("SELECT SLEEP(600) FROM legacy"));
            patiently()
                    .until(() -> "User sleep"
                            .equals(server.query(
                                    "SELECT state FROM information_schema.processlist WHERE id = " + slow.id())));
            holder.blockOn("UPDATE legacy SET id = 2");
            assertThat(blockersOf(holder, awaitWaits(reader, 1))).isEmpty();
        }
    }

    @OnServers({MYSQL, MARIADB})
    void theLockingStatementIsProvedAndAWatchedHolderIsKnownToHaveLeft(Launcher launcher) {
        try (Server server = launcher.shared();
                DirectReader reader = new DirectReader(server)) {
            Session stays =
                    server.session("stays").execute("SELECT GET_LOCK('a', 0) AS guilty", "SELECT 1 AS innocent");
            Session leaves = server.session("leaves").lock("b");
            Map<String, SessionLocks> held = new HashMap<>();
            reader.sample()
                    .held()
                    .forEach(locks -> held.put(locks.session().identity().application(), locks));
            SessionLocks first = held.get("stays");
            assertThat(first.evidence()
                            .apply(first.acquisitions().get(0))
                            .lockingStatement()
                            .toString())
                    .contains("GET_LOCK", "guilty");
            assertThat(first.session().activity().statement().toString()).contains("innocent");

            stays.unlock("a");
            leaves.terminate();
            reader.watched = List.of(first.session(), held.get("leaves").session());

            assertThat(reader.sample().stillConnected())
                    .isEqualTo(Map.of(
                            first.session().slot(),
                            true,
                            held.get("leaves").session().slot(),
                            false));
        }
    }

    private static Activity activity(DirectReader reader) {
        return reader.sample().held().get(0).session().activity();
    }

    private static Sample awaitWaits(DirectReader reader, int count) {
        return patiently().until(reader::sample, sample -> sample.waits().size() == count);
    }

    private static List<advisorylock.lock.Session> blockersOf(Session waiter, Sample sample) {
        return sample.waits().stream()
                .filter(wait -> wait.session().id() == waiter.id())
                .map(wait -> ((Wait.BehindSessions) wait.target()).blockers())
                .findFirst()
                .orElseThrow();
    }
}
