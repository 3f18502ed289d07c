package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.CertificateAuthority.Identity;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.OnServers;
import advisorylock.harness.PgBouncer;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Neither host name is known to be loopback, so the defaults are those for a remote server. */
@Execution(ExecutionMode.CONCURRENT)
class DatabaseTlsIT {
    private static final Account CERTIFIED = new Account("certified", "certified-secret");
    private static final String HOSTS =
            "-Djdk.net.hosts.file=" + Scratch.file("hosts", "127.0.0.1 db.test alias.test db_1");

    private final CertificateAuthority ca = new CertificateAuthority();
    private final CertificateAuthority stranger = new CertificateAuthority();

    @OnServers
    void verifiesByDefaultAndSaysWhatToSetForEachRefusal(Launcher launcher) {
        Path rotatingCa = Scratch.file("ca.pem", Members.read(stranger.caFile()));
        Identity wrong = stranger.issue(CERTIFIED.user());
        try (Server server = startWithTlsOnly(launcher);
                Exporter exporter = Planted.command(
                                Configs.fast(
                                        cluster("verified", server, "db.test", trusting(ca.caFile())),
                                        cluster("system_store", server, "db.test"),
                                        cluster("wrong_ca", server, "db.test", trusting(rotatingCa)),
                                        cluster("underscore", server, "db_1", trusting(ca.caFile())),
                                        cluster("wrong_name", server, "alias.test", trusting(ca.caFile())),
                                        cluster(
                                                "only_ca",
                                                server,
                                                "alias.test",
                                                trusting(ca.caFile()),
                                                "tls.mode = verify-ca"),
                                        cluster(
                                                "only_wrong_ca",
                                                server,
                                                "db.test",
                                                trusting(rotatingCa),
                                                "tls.mode = verify-ca"),
                                        cluster("unverified", server, "alias.test", "tls.mode = require"),
                                        cluster("loopback", server, "127.0.0.1"),
                                        cluster("plain", server, "db.test", "tls.mode = disable"),
                                        certified("client", server, ca.issue(CERTIFIED.user())),
                                        certified("wrong_client", server, wrong),
                                        cluster("no_client", server, "db.test", trusting(ca.caFile()), login())),
                                HOSTS)
                        .start()) {
            Planted.holder(server, "job");
            Stream.of("verified", "only_ca", "unverified", "loopback", "client")
                    .forEach(cluster -> Members.awaitUp(exporter, cluster));
            Stream.of("system_store", "wrong_ca", "only_wrong_ca")
                    .forEach(cluster -> Members.awaitDown(exporter, cluster, "tls", "trusted CA", "tls.ca-file"));
            Members.awaitDown(exporter, "wrong_name", "tls", "alias.test", "tls.mode = verify-ca");
            Members.awaitDown(exporter, "system_store", "tls", "global-bundle.pem", "tls.mode = require");
            Members.awaitDown(exporter, "underscore", "tls", "has an underscore", "tls.mode = verify-ca");
            Members.awaitDown(exporter, "plain", "tls", "tls.mode = verify-full");
            // MySQL says only "access denied".
            String reason = server.engine().isPostgres() ? "tls" : "auth";
            Members.awaitDown(exporter, "no_client", reason, "client certificate");
            exporter.await(scrape -> assertThat(
                            scrape.where("db_cluster", "wrong_client").problems())
                    .containsAnyOf("tls", "auth"));
            assertThat(exporter.logLines("db_cluster=wrong_client", "client certificate"))
                    .isNotEmpty();

            Identity renewed = ca.issue(CERTIFIED.user());
            Members.replace(wrong.certFile(), Members.read(renewed.certFile()));
            Members.awaitDown(exporter, "wrong_client", "tls", "is not the key of");
            Members.replace(wrong.keyFile(), Members.read(renewed.keyFile()));
            Members.replace(rotatingCa, Members.read(stranger.caFile()) + Members.read(ca.caFile()));
            Members.awaitUp(exporter, "wrong_client");
            Members.awaitUp(exporter, "wrong_ca");

            server.freeze();
            exporter.writeConfig(Configs.fast(cluster("verified", server, "db.test", trusting(ca.caFile())))
                    + "sampling.timeout = 1s");
            exporter.signal("HUP");
            Members.awaitDown(exporter, "verified", "timeout");
            assertThat(exporter.stop()).isZero();
        }
    }

    @OnServers
    void serverWithoutTlsIsRefusedUntilTheSettingSaysSo(Launcher launcher) {
        try (Server server = launcher.engine() == Engine.MYSQL ? launcher.start("tls_version=") : launcher.shared();
                Exporter exporter = Planted.command(
                                Configs.fast(
                                        cluster("default", server, "db.test"),
                                        cluster("required", server, "db.test", "tls.mode = require"),
                                        cluster("plain", server, "db.test", "tls.mode = disable")),
                                HOSTS)
                        .start()) {
            Stream.of("default", "required")
                    .forEach(cluster ->
                            Members.awaitDown(exporter, cluster, "tls", "does not offer TLS", "tls.mode = disable"));
            if (server.engine() == Engine.MYSQL) {
                Members.awaitDown(exporter, "plain", "auth", "serverRSAPublicKeyFile");
                // Any login fills the server's cache of passwords.
                server.session(Account.MONITOR, "", "login");
            }
            Members.awaitUp(exporter, "plain");
        }
    }

    @Test
    void poolerThatRequiresTlsIsNotMistakenForOneWithout() {
        Identity identity = ca.issue("127.0.0.1");
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared();
                PgBouncer pooler = new PgBouncer(
                        server,
                        "client_tls_sslmode = require",
                        "client_tls_cert_file = " + identity.certFile(),
                        "client_tls_key_file = " + identity.keyFile());
                Exporter exporter = Planted.command(Configs.fast(
                                Configs.cluster("verified", pooler.url(), trusting(ca.caFile())),
                                Configs.cluster("plain", pooler.url(), "tls.mode = disable")))
                        .start()) {
            Members.awaitUp(exporter, "verified");
            Members.awaitDown(exporter, "plain", "tls", "tls.mode = verify-full");
        }
    }

    /** One more account also needs a client certificate. */
    private Server startWithTlsOnly(Launcher launcher) {
        List<String> settings = new ArrayList<>(List.of(ca.serverSettings(launcher.engine(), "db.test")));
        boolean postgres = launcher.engine().isPostgres();
        settings.add(postgres ? "hba_file=" + Scratch.serverFile("pg_hba.conf", """
                hostssl all certified all scram-sha-256 clientcert=verify-full
                hostssl all all all scram-sha-256
                """) : "require_secure_transport=ON");
        Server server = launcher.start(settings.toArray(String[]::new));
        server.createUser(CERTIFIED);
        server.grantMonitoring(CERTIFIED);
        if (!postgres) {
            server.execute("ALTER USER certified REQUIRE X509");
        }
        return server;
    }

    private String certified(String name, Server server, Identity identity) {
        return cluster(
                name,
                server,
                "db.test",
                login(),
                trusting(ca.caFile()),
                "tls { cert-file = \"%s\", key-file = \"%s\" }".formatted(identity.certFile(), identity.keyFile()));
    }

    private static String login() {
        return "user = %s, password = \"%s\"".formatted(CERTIFIED.user(), CERTIFIED.password());
    }

    private static String trusting(Path caFile) {
        return "tls.ca-file = \"" + caFile + "\"";
    }

    private static String cluster(String name, Server server, String host, String... settings) {
        return Configs.cluster(name, Configs.url(server.engine(), host + ":" + server.port()), settings);
    }
}
