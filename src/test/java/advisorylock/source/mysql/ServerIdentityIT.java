package advisorylock.source.mysql;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import advisorylock.lock.Sample;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Which server answered, and whether it has restarted. */
class ServerIdentityIT {
    @OnServers({MYSQL, MARIADB})
    void slowStatementsAndANewExporterAreNoRestart(Launcher launcher) throws Exception {
        try (Server server = launcher.shared();
                DirectReader reader = new DirectReader(server);
                DirectReader anotherExporter = new DirectReader(server)) {
            Sample first = reader.sample();
            Connection slow = (Connection) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                        Thread.sleep(1_100);
                        return method.invoke(reader.connection(), arguments);
                    });

            assertThat(reader.sampleOver(slow)
                            .server()
                            .boot()
                            .overlaps(first.server().boot()))
                    .isTrue();
            assertThat(first.server().isContinuedBy(anotherExporter.sample().server()))
                    .isTrue();
            assertThat(first.server().maxConnections()).isEqualTo(300);
        }
    }

    @OnServers({MYSQL, MARIADB})
    void aRestartIsSeenUnderASurvivingConnectionAndByANewExporter(Launcher launcher) {
        try (Server server = launcher.start("autocommit=0", "init_connect=SET timestamp = 1000000000");
                DirectReader reader = new DirectReader(server)) {
            server.session("cron").lock("job");
            long earliest = nowMicros();
            Sample before = reader.sample();
            assertThat(before.serverClockMicros()).isBetween(earliest, nowMicros());

            // The uptime is in whole seconds, so two starts that are closer together cannot be told apart.
            Wait.patiently().until(() -> nowMicros() > before.server().boot().latestMicros() + 2_000_000);
            // This is also how an Aurora reader looks.
            server.restart("innodb_read_only=1");
            reader.replaceSession();
            Session holder = server.session("web").lock("job");
            Sample after = reader.sample();

            assertThat(before.server().isContinuedBy(after.server())).isFalse();
            assertThat(before.server().primary()).isTrue();
            assertThat(after.server().primary()).isFalse();
            assertThat(after.problems()).isEmpty();
            assertThat(after.held()).singleElement().satisfies(locks -> {
                assertThat(locks.session().id()).isEqualTo(holder.id());
                assertThat(locks.session().identity().application()).isEqualTo("web");
            });
            try (DirectReader anotherExporter = new DirectReader(server)) {
                advisorylock.lock.Server seen = anotherExporter.sample().server();
                assertThat(before.server().isContinuedBy(seen)).isFalse();
                assertThat(after.server().isContinuedBy(seen)).isTrue();
            }

            reader.replaceSession();
            assertThat(after.server().isContinuedBy(reader.sample().server()))
                    .as("a new session alone")
                    .isTrue();
        }
    }

    private static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }
}
