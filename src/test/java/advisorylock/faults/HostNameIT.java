package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Coverage;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The JVM's hosts file stands in for DNS. */
@Execution(ExecutionMode.CONCURRENT)
class HostNameIT {
    private final Path hosts = Scratch.file("hosts", "");
    private final int port = Scratch.freePort();

    @Test
    void followsANameToANewServerWhileTheOldOneStillAnswers() {
        Launcher launcher = Launchers.first(Engine.POSTGRESQL);
        try (Server old = launcher.shared();
                Server successor = launcher.shared();
                Relay toOld = relayAt("127.0.0.1", old);
                Relay toSuccessor = relayAt("127.0.0.2", successor);
                Exporter exporter = start(old.engine())) {
            Planted.holder(old, "job");
            Members.awaitDown(exporter, "db", "connect", "does not resolve");

            Members.replace(hosts, "127.0.0.1 db.test");
            assertThat(Members.awaitUp(exporter, "db").value("holders", "lock", "unnamed"))
                    .isOne();
            exporter.afterSamples(2);

            Members.replace(hosts, "127.0.0.2 db.test");
            exporter.await(scrape ->
                    assertThat(scrape.value("holders", "lock", "unnamed")).isZero());
            assertThat(toSuccessor.open()).isOne();
            Wait.patiently().until(() -> toOld.open() == 0);
            Planted.assertHidden(exporter);
        }
    }

    @Test
    void resolverThatHangsSparesAnOpenConnectionAndIsNamedWhenANewOneIsNeeded() throws IOException {
        Members.replace(hosts, "127.0.0.1 db.test");
        try (Server server = Launchers.first(Engine.MYSQL, Engine.MARIADB).shared();
                Relay relay = relayAt("127.0.0.1", server);
                Exporter exporter = start(server.engine())) {
            double failures = Members.awaitUp(exporter, "db").value("sample_failures_total");
            // Opening a pipe that nobody writes to never returns.
            Path pipe = Scratch.path("pipe");
            Programs.run("mkfifo", pipe.toString()).orFail();
            Files.move(pipe, hosts, StandardCopyOption.ATOMIC_MOVE);

            // These outlast the JVM's cache of the address.
            assertThat(exporter.afterSamples(30).value("sample_failures_total")).isEqualTo(failures);
            relay.set(Relay.Mode.REFUSE);
            Members.awaitDown(exporter, "db", "connect", "does not resolve", "DNS");
        }
    }

    private Exporter start(Engine engine) {
        String url =
                Configs.url(engine, "db.test:" + port) + (engine.isPostgres() ? "" : "?allowPublicKeyRetrieval=true");
        return Planted.command(
                        Configs.fast(Configs.cluster("db", url, "tls.mode = disable")) + "sampling.timeout = 4s",
                        "-Djdk.net.hosts.file=" + hosts)
                .start();
    }

    private Relay relayAt(String address, Server server) {
        try {
            return new Relay(server, new InetSocketAddress(address, port));
        } catch (IllegalStateException cannotListen) {
            throw Coverage.skip("the loopback address " + address);
        }
    }
}
