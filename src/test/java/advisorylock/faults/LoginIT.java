package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Child;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.OnServers;
import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.ServerAccount;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Logins that cannot begin, or that the server does not finish. */
@Execution(ExecutionMode.CONCURRENT)
class LoginIT {
    private final CertificateAuthority ca = new CertificateAuthority();

    @OnServers
    void blockedLoginsLeaveAtMostTwoBackendsWithOrWithoutTls(Launcher launcher) {
        try (Server server = launcher.start(settings(launcher.engine()))) {
            boolean postgres = server.engine().isPostgres();
            // Fills MySQL's cache of passwords, which a login without TLS needs.
            server.session(Account.MONITOR, postgres ? "app" : "", "login").terminate();
            Session blocker = blockLogins(server);
            String url = server.url().replaceFirst("/postgres$", "/app");
            String config = Configs.fast(
                    Configs.cluster("tls", url, "tls.mode = require"),
                    Configs.cluster("plain", url, "tls.mode = disable"));
            try (Exporter exporter =
                    Planted.command(config + "sampling.timeout = 1s").start()) {
                Members.awaitDown(exporter, "tls", "timeout", "still has their connections open", "blocks logins");
                Members.awaitDown(exporter, "plain", "timeout", "still has their connections open");
                exporter.await(scrape -> assertThat(backends(server)).isEqualTo(4));
                exporter.afterSamples(6);
                assertThat(backends(server)).isEqualTo(4);

                blocker.execute("ROLLBACK");
                Members.awaitUp(exporter, "tls");
                Members.awaitUp(exporter, "plain");
                Wait.patiently().until(() -> Footprint.connectionsTo(server) == 2);
            }
        }
    }

    private String[] settings(Engine engine) {
        // A vacuum worker would wait for the same lock.
        return Stream.concat(
                        Stream.of(ca.serverSettings(engine, "127.0.0.1")),
                        engine.isPostgres() ? Stream.of("autovacuum=off") : Stream.empty())
                .toArray(String[]::new);
    }

    private static Session blockLogins(Server server) {
        if (server.engine().isPostgres()) {
            return server.admin().execute("BEGIN", "LOCK TABLE pg_class");
        }
        server.execute(
                "CREATE TABLE app.logins (id int PRIMARY KEY, count int)",
                "INSERT INTO app.logins VALUES (1, 0)",
                "GRANT ALL ON app.logins TO " + Account.MONITOR.user(),
                "SET GLOBAL innodb_lock_wait_timeout = 3600",
                "SET GLOBAL init_connect = 'UPDATE app.logins SET count = count + 1'");
        return server.admin().execute("BEGIN", "UPDATE app.logins SET count = 1");
    }

    /** Neither engine lists a session that is still logging in, so this counts those that wait for the lock. */
    private static long backends(Server server) {
        return Long.parseLong(server.query(
                server.engine().isPostgres()
                        ? "SELECT count(*) FROM pg_locks WHERE NOT granted"
                        : "SELECT VARIABLE_VALUE FROM performance_schema.global_status"
                                + " WHERE VARIABLE_NAME = 'Innodb_row_lock_current_waits'"));
    }

    @Test
    void fileThatIsMissingOrHangsCostsOnlyItsClusterUntilItIsThere() {
        Path password = Scratch.path("password");
        Path user = Scratch.path("user");
        Path caFile = Scratch.path("ca.pem");
        try (Server server =
                        Launchers.first(Engine.POSTGRESQL).start(ca.serverSettings(Engine.POSTGRESQL, "127.0.0.1"));
                Relay untouched = new Relay(server)) {
            String config = Configs.fast(
                    server.cluster("well"),
                    Members.withPasswordFile("password", server.url(), Account.MONITOR.user(), password),
                    "{ name = user, url = \"%s\", user-file = \"%s\", password = \"%s\" }"
                            .formatted(server.url(), user, Account.MONITOR.password()),
                    Configs.cluster(
                            "ca",
                            Configs.url(server.engine(), untouched.member()),
                            "tls.ca-file = \"" + caFile + "\""));
            try (Exporter exporter =
                    Planted.command(config + "sampling.timeout = 2s").start()) {
                Members.awaitUp(exporter, "well");
                Members.awaitDown(exporter, "password", "auth", password + " does not exist", "correct password-file");
                Members.awaitDown(exporter, "user", "auth", user + " does not exist", "correct user-file");
                Members.awaitDown(exporter, "ca", "tls", caFile + " does not exist", "needs no restart");
                assertThat(untouched.accepted()).isZero();
                Members.replace(user, "\n");
                exporter.await(scrape -> assertThat(exporter.api("").toString()).contains(user + " is empty"));

                // Opening a pipe returns only once somebody writes to it.
                Programs.run("mkfifo", password.toString()).orFail();
                Members.awaitDown(exporter, "password", "timeout");
                Programs.run("sh", "-c", "exec 3>\"$0\"; rm \"$0\"", password.toString())
                        .orFail();

                Members.replace(password, Account.MONITOR.password());
                Members.replace(user, Account.MONITOR.user() + "\n");
                Members.replace(caFile, Members.read(ca.caFile()));
                List.of("password", "user", "ca").forEach(cluster -> Members.awaitUp(exporter, cluster));
            }
        }
    }

    @OnServers(Engine.MYSQL)
    void missingRsaKeyFileIsNamed(Launcher launcher) {
        Path key = Scratch.path("public_key.pem");
        try (Server server = launcher.shared();
                Exporter exporter = Planted.command(Configs.fast(Configs.cluster(
                                "db", server.url() + "?serverRSAPublicKeyFile=" + key, "tls.mode = disable")))
                        .start()) {
            Members.awaitDown(exporter, "db", "auth", key.toString(), "correct serverRSAPublicKeyFile");
        }
    }

    @Test
    void memberResumesOnceTheSystemGivesThreadsAgain() {
        // The limit does not bind root, so the exporter runs as the servers do.
        Path home = Scratch.path("exporter");
        Child.run("cp", "-R", ExporterCommand.PACKAGED.getParent().getParent().toString(), home.toString())
                .orFail();
        List<String> command = ServerAccount.command(
                        ServerAccount.own(home), List.of(home + "/bin/advisory-lock-exporter"))
                .command();
        Path shell = Scratch.file("shell", "#!/bin/sh\ncd / && exec " + String.join(" ", command) + " \"$@\"\n");
        assertThat(shell.toFile().setExecutable(true)).isTrue();

        try (Server server = Launchers.first(Engine.POSTGRESQL).shared();
                Relay relay = new Relay(server)) {
            relay.set(Relay.Mode.REFUSE);
            String config = Configs.fast(Configs.cluster("db", Configs.url(server.engine(), relay.member())));
            try (Exporter exporter = Planted.command(config).program(shell).start()) {
                Members.awaitDown(exporter, "db", "connect");
                String limit = prlimit(exporter, home, "--nproc", "--output=SOFT", "--noheadings");
                prlimit(exporter, home, "--nproc=1:");
                Wait.patiently()
                        .until(() -> !exporter.logLines("could not start a thread", "pids limit")
                                .isEmpty());

                relay.set(Relay.Mode.PASS);
                prlimit(exporter, home, "--nproc=" + limit + ":");
                exporter.await(scrape -> assertThat(scrape.value("member_up")).isOne());
            }
        }
    }

    private static String prlimit(Exporter exporter, Path home, String... options) {
        ProcessBuilder prlimit = ServerAccount.command(
                home,
                List.of(
                        Programs.require("prlimit"),
                        "--pid=" + exporter.process().pid()));
        prlimit.command().addAll(List.of(options));
        return Child.run(prlimit).orFail().stdout().strip();
    }
}
