package advisorylock.source.postgres;

import static advisorylock.harness.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Sample;
import advisorylock.lock.Wait.BehindSessions;
import java.util.List;

/** A session that waits for another type of lock comes with the sessions that are in its way. */
class BlockersIT {
    @OnServers(POSTGRESQL)
    void indexBuildIsBehindTheWaiterAndNotBehindTheHolder(Launcher launcher) {
        try (Server server = launcher.shared()) {
            server.session("migrator")
                    .execute("DROP TABLE IF EXISTS indexed", "CREATE TABLE indexed (id int)")
                    .lock("5");
            Session waiter = server.session("second").waitFor("5");
            Session builder = server.session("builder").blockOn("CREATE INDEX CONCURRENTLY ON indexed (id)");
            Sampler sampler = new Sampler(server);

            assertThat(awaitBlockers(sampler, builder)).singleElement().satisfies(blocker -> {
                assertThat(blocker.id()).isEqualTo(waiter.id());
                assertThat(blocker.activity().state()).isEqualTo(State.WAITING);
            });
        }
    }

    @OnServers(POSTGRESQL)
    void chainFromAHolderIsFollowedAheadOfManyOlderWaits(Launcher launcher) {
        try (Server server = launcher.start()) {
            Session crowd =
                    server.session("crowd").execute("CREATE TABLE a ()", "CREATE TABLE b ()", "CREATE TABLE c ()");
            for (int i = 0; i < 70; i++) {
                crowd.execute("CREATE TABLE t" + i + " ()");
            }
            crowd.execute("BEGIN");
            for (int i = 0; i < 70; i++) {
                String table = "t" + i;
                crowd.execute("LOCK " + table);
                Session reader = server.session("reader");
                reader.inBackground(() -> reader.execute("TABLE " + table));
            }
            Session forgotten = server.session("forgotten").execute("BEGIN", "LOCK b");
            Session middle = server.session("middle").execute("BEGIN", "LOCK a").blockOn("TABLE b");
            Session holder = server.session("holder").lock("1").blockOn("TABLE a");
            server.session("xa").execute("BEGIN", "LOCK c", "PREPARE TRANSACTION 'left'");
            Session other = server.session("other").lock("2").blockOn("TABLE c");
            Sampler sampler = new Sampler(server);

            assertThat(awaitBlockers(sampler, other)).singleElement().matches(blocker -> blocker.isPrepared());
            Sample sample = sampler.sample();
            assertThat(blockers(sample, holder))
                    .extracting(blocker -> blocker.id())
                    .containsExactly(middle.id());
            assertThat(blockers(sample, middle)).singleElement().satisfies(blocker -> {
                assertThat(blocker.id()).isEqualTo(forgotten.id());
                assertThat(blocker.identity())
                        .extracting("database", "user", "application")
                        .containsExactly("app", "app", "forgotten");
                assertThat(blocker.activity().state()).isEqualTo(State.IDLE_IN_TRANSACTION);
                assertThat(blocker.activity().transactionAgeNanos()).isPositive();
                assertThat(blocker.activity().statement()).hasToString("LOCK b");
            });
            assertThat(sample.waits())
                    .filteredOn(
                            wait -> !((BehindSessions) wait.target()).blockers().isEmpty())
                    .hasSize(64);
        }
    }

    private static List<advisorylock.lock.Session> awaitBlockers(Sampler sampler, Session blocked) {
        return Wait.patiently().until(() -> blockers(sampler.sample(), blocked), found -> !found.isEmpty());
    }

    private static List<advisorylock.lock.Session> blockers(Sample sample, Session blocked) {
        return sample.waits().stream()
                .filter(wait -> wait.session().id() == blocked.id())
                .flatMap(wait -> ((BehindSessions) wait.target()).blockers().stream())
                .toList();
    }
}
