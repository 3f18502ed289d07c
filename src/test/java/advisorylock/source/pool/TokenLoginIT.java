package advisorylock.source.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.config.Address;
import advisorylock.config.Endpoint;
import advisorylock.config.Secret;
import advisorylock.config.TlsFiles;
import advisorylock.harness.Account;
import advisorylock.harness.Botocore;
import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Engine;
import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.PasswordCatcher;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import advisorylock.source.SystemClock;
import advisorylock.source.mysql.MysqlDriver;
import advisorylock.source.postgres.PostgresDriver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;

/** With made-up keys and a fixed time the token is known, so a real server can have it as an account's password. */
class TokenLoginIT {
    private static final String USER = "iam_user";

    private final CertificateAuthority ca = new CertificateAuthority();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final AwsIamTokens tokens = new AwsIamTokens(
            () -> () -> AwsBasicCredentials.create("AKIAMADEUP", "key-secret"),
            Clock.fixed(Instant.parse("2026-01-02T03:04:05Z"), ZoneOffset.UTC));

    @AfterEach
    void stopTimer() {
        timer.shutdownNow();
    }

    /** MySQL itself takes no password as long as a token. */
    @OnServers({Engine.POSTGRESQL, Engine.MARIADB})
    void discoveredMemberLogsInOverTlsWithATokenForItsConfiguredName(Launcher launcher) throws SQLException {
        List<String> settings = new ArrayList<>(List.of(ca.serverSettings(launcher.engine(), "db.test")));
        settings.add(
                launcher.engine().isPostgres()
                        ? "hba_file=" + Scratch.serverFile("pg_hba.conf", "hostssl all all all password")
                        : "require_secure_transport=ON");
        try (Server server = launcher.start(settings.toArray(String[]::new))) {
            Endpoint member = discovered(server.engine(), "db.test", server.port(), "eu-west-1");
            String token = tokens.password(member, USER, patiently());
            assertThat(token).contains("X-Amz-Date=20260102T030405Z");
            new Botocore("eu-west-1", "AKIAMADEUP", "key-secret", "")
                    .assertSigned(token, "db.test", server.port(), USER);
            server.createUser(new Account(USER, token));

            MemberPool pool = pool(member);
            try (MemberPool.Loan loan = pool.borrow(patiently());
                    ResultSet row = loan.connection().createStatement().executeQuery("SELECT current_user")) {
                assertThat(row.next()).isTrue();
                assertThat(row.getString(1)).startsWith(USER);
                assertThat(pool.socket().orElseThrow().describeTls()).isEqualTo("TLS with CA and host name verified");
            } finally {
                pool.close();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void discoveredMemberAsksForItsConfiguredNameInTls(Engine engine) {
        try (PasswordCatcher server = new PasswordCatcher(engine, ca.issue("db.test"))) {
            MemberPool pool = pool(discovered(engine, "db.test", server.port(), "eu-west-1"));
            assertThatThrownBy(() -> pool.borrow(patiently()))
                    .hasMessageStartingWith(engine.isPostgres() ? "FATAL: refused" : "refused");
            assertThat(server.awaitLogin().serverName()).isEqualTo("db.test");
        }
    }

    /** Only signs: nothing connects to these names. */
    @ParameterizedTest
    @CsvSource({
        "db.made-up.eu-west-1.rds.amazonaws.com, '', eu-west-1",
        "db.cluster-ro-made-up.us-gov-west-1.rds.amazonaws.com, '', us-gov-west-1",
        "db.made-up.rds.cn-north-1.amazonaws.com.cn, '', cn-north-1",
        "db.made-up.eu-west-1.rds.amazonaws.com, us-east-2, us-east-2"
    })
    void regionComesFromTheHostNameUnlessItIsSet(String host, String configured, String region) throws SQLException {
        assertThat(tokens.password(discovered(Engine.POSTGRESQL, host, 5432, configured), USER, patiently()))
                .contains("%2F" + region + "%2Frds-db%2F");
    }

    private MemberPool pool(Endpoint member) {
        JdbcSettings driver =
                member.engine() == advisorylock.lock.Engine.POSTGRESQL ? new PostgresDriver() : new MysqlDriver();
        return new MemberPool(member, driver, tokens, timer, timer);
    }

    private Endpoint discovered(Engine engine, String host, int port, String region) {
        return new Endpoint(
                advisorylock.lock.Engine.valueOf(engine.name()),
                new Address("127.0.0.1", port),
                host,
                "postgres",
                new Secret(USER, null),
                new Secret("", null),
                new Endpoint.AwsIam(region),
                Endpoint.TlsMode.VERIFY_FULL,
                new TlsFiles(ca.caFile(), null, null),
                Map.of());
    }

    private static Deadline patiently() {
        return Deadline.after(Wait.LIMIT, SystemClock.INSTANCE);
    }
}
