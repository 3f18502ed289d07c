package advisorylock.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Botocore;
import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launchers;
import advisorylock.harness.PasswordCatcher;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** All keys are made up. The hosts file has only loopback, so no name of AWS resolves. */
@Execution(ExecutionMode.CONCURRENT)
class AwsIamIT {
    private static final String HOSTS = "-Djdk.net.hosts.file=" + Scratch.file("hosts", "127.0.0.1 db.test");
    private static final String CREDENTIALS = """
            <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
              <AccessKeyId>ASIAMADEUP</AccessKeyId><SecretAccessKey>key-secret</SecretAccessKey>
              <SessionToken>session/+=-secret</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>
            </Credentials>
            <AssumedRoleUser><Arn>arn:aws:sts::000000000000:assumed-role/made-up/x</Arn></AssumedRoleUser>
            </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";
    private static final String DENIAL =
            "<ErrorResponse><Error><Code>AccessDenied</Code><Message>identity-secret</Message></Error></ErrorResponse>";

    private final CertificateAuthority ca = new CertificateAuthority();
    private final List<String> stsRequests = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> stsAnswers = new CompletableFuture<>();
    private volatile boolean stsDenies = true;

    @Test
    void webIdentityThatHangsThenFailsCostsOnlyItsClustersAndThenGivesTokens() throws IOException {
        HttpServer sts = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        sts.createContext("/", this::answerAsSts);
        sts.start();
        try (Server other = Launchers.first(Engine.POSTGRESQL).shared();
                PasswordCatcher postgres = new PasswordCatcher(Engine.POSTGRESQL, ca.issue("db.test"));
                PasswordCatcher mysql = new PasswordCatcher(Engine.MYSQL, ca.issue("db.test"));
                Exporter exporter = Planted.command(
                                Configs.fast(
                                                other.cluster("other"),
                                                iamCluster(Engine.POSTGRESQL, postgres, "aws-region = us-west-2"),
                                                iamCluster(Engine.MYSQL, mysql, ""))
                                        + "sampling.timeout = 2s",
                                HOSTS)
                        .env("AWS_REGION", "eu-west-1")
                        .env(
                                "AWS_ENDPOINT_URL_STS",
                                "http://127.0.0.1:" + sts.getAddress().getPort())
                        .env("AWS_ROLE_ARN", "arn:aws:iam::000000000000:role/made-up")
                        .env(
                                "AWS_WEB_IDENTITY_TOKEN_FILE",
                                Scratch.file("identity", "identity-secret").toString())
                        .start()) {
            Members.awaitDown(exporter, "postgresql", "auth", "AWS credentials did not answer");
            Members.awaitDown(exporter, "mysql", "auth", "AWS credentials did not answer");
            Members.awaitUp(exporter, "other");

            stsAnswers.complete(null);
            Members.awaitDown(exporter, "postgresql", "auth", "STS refused", "403", "trust policy");
            assertThat(stsRequests.get(0)).contains("AssumeRoleWithWebIdentity", "WebIdentityToken=identity-secret");

            stsDenies = false;
            Members.awaitDown(exporter, "postgresql", "auth", "refused (password)", "rds_iam");
            Members.awaitDown(exporter, "mysql", "auth", "refused (password)", "AWSAuthenticationPlugin");
            assertSigned(postgres, "us-west-2");
            assertSigned(mysql, "eu-west-1");
            int requests = stsRequests.size();
            exporter.afterSamples(2);
            assertThat(stsRequests).as("the credentials are kept").hasSize(requests);
            assertThat(exporter.log() + exporter.api("")).doesNotContain("X-Amz", "ASIAMADEUP");
        } finally {
            stsAnswers.complete(null);
            sts.stop(0);
        }
    }

    @Test
    void missingRegionAndCredentialsAreNamedAndAFileThatComesLaterIsUsed() {
        Path file = Scratch.path("credentials");
        try (PasswordCatcher postgres = new PasswordCatcher(Engine.POSTGRESQL, ca.issue("db.test"));
                Exporter exporter = Planted.command(
                                Configs.fast(
                                        iamCluster(Engine.POSTGRESQL, postgres, "aws-region = us-west-2"),
                                        iamCluster(Engine.MYSQL, postgres, "")),
                                HOSTS)
                        .env("AWS_SHARED_CREDENTIALS_FILE", file.toString())
                        .start()) {
            Members.awaitDown(exporter, "postgresql", "auth", "no AWS credentials", "AWS_ACCESS_KEY_ID");
            Members.awaitDown(exporter, "mysql", "auth", "region is not known", "aws-region");

            Members.replace(file, "[default]\naws_access_key_id = AKIAMADEUP\naws_secret_access_key = key-secret\n");
            assertThat(postgres.awaitLogin().password()).contains("Credential=AKIAMADEUP");
        }
    }

    @Test
    void sdkIsNotLoadedForAPassword() {
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared()) {
            String loaded = Planted.command(Configs.fast(server.cluster("db")), "-verbose:class")
                    .run("check")
                    .orFail()
                    .stdout();
            assertThat(loaded).contains("PasswordSource").doesNotContain("software.amazon");
        }
    }

    private static void assertSigned(PasswordCatcher server, String region) {
        new Botocore(region, "ASIAMADEUP", "key-secret", "session/+=-secret")
                .assertSigned(server.awaitLogin().password(), "db.test", server.port(), "iam_user");
    }

    private String iamCluster(Engine engine, PasswordCatcher server, String setting) {
        return "{ name = %s, url = \"%s\", user = iam_user, auth = aws-iam, tls.ca-file = \"%s\", %s }"
                .formatted(engine.id(), Configs.url(engine, "db.test:" + server.port()), ca.caFile(), setting);
    }

    private void answerAsSts(HttpExchange exchange) throws IOException {
        try (exchange) {
            stsRequests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            stsAnswers.join();
            boolean denied = stsDenies;
            exchange.sendResponseHeaders(denied ? 403 : 200, 0);
            exchange.getResponseBody().write((denied ? DENIAL : CREDENTIALS).getBytes(UTF_8));
        }
    }
}
