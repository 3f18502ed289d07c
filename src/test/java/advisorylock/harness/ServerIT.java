package advisorylock.harness;

import static org.assertj.core.api.Assertions.assertThat;

/** The faults that other tests inject really happen. */
class ServerIT {
    @OnServers
    void frozenServerAnswersNothingAndKilledOneComesBackWithoutItsLocks(Launcher launcher) throws Exception {
        try (Server server = launcher.start()) {
            server.session("holder").lock("job");
            server.session("waiter").waitFor("job");
            Session probe = server.session("probe");

            server.freeze();
            assertThat(probe.connection().isValid(1)).isFalse();
            server.thaw();
            assertThat(server.session("rival").tryLock("job")).isFalse();

            server.kill();
            server.start();
            assertThat(server.session("rival").tryLock("job")).isTrue();
        }
    }

    @OnServers
    void sharedServerIsHandedOnWithoutLocks(Launcher launcher) {
        try (Server server = launcher.shared()) {
            server.session("holder").lock("job").keepBusy();
            server.session("waiter").waitFor("job");
        }
        try (Server server = launcher.shared()) {
            assertThat(server.session("next").tryLock("job")).isTrue();
        }
    }

    @OnServers(Engine.POSTGRESQL)
    void standbyStreamsUntilItIsPromoted(Launcher launcher) {
        try (Server primary = launcher.start();
                Server standby = primary.standby();
                PgBouncer pooler = new PgBouncer(primary)) {
            pooler.session("writer").execute("CREATE TABLE replicated (id int)");
            Session reader = standby.session("reader");
            Wait.patiently().until(() -> reader.query("SELECT to_regclass('replicated')") != null);

            primary.crashBackend(primary.session("victim"));
            standby.promote();
            assertThat(standby.query("SELECT pg_is_in_recovery()")).isEqualTo("f");
        }
    }
}
