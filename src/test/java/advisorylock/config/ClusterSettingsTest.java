package advisorylock.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.config.Endpoint.TlsMode;
import advisorylock.lock.Problem;
import advisorylock.rule.Policy;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster's settings, the files that they name, and the environment variables that stand in for them. */
class ClusterSettingsTest {
    @TempDir
    Path directory;

    private Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    private Settings load(String text, Map<String, String> environment) throws IOException, InvalidConfiguration {
        return new SettingsLoader(write("e.conf", text), environment, null).load();
    }

    /** The second cluster is healthy. */
    private Settings cluster(String settings) throws IOException, InvalidConfiguration {
        return load(
                "clusters = [{ name = db, " + settings + " }, { name = other, url = \"postgres://u@other\" }]",
                Map.of());
    }

    private static Endpoint firstMember(Settings settings) {
        return settings.clusters().get(0).members().get(0);
    }

    @Test
    void theSettingsForFleetsArrive() throws Exception {
        Settings settings = load("""
                clusters = [{ name = db, url = "postgres://u@a", team = dba, replicas-only = true, discovery = dns
                  auth = aws-iam, aws-region = eu-west-1 }]
                locks = [{ name = a, key = 1, severity = warning, team = shop }, { name = b, key = 2 }]
                storage { path = state, peers = ["http://locks-peers:10187"] }""", Map.of());
        Settings.Cluster cluster = settings.clusters().get(0);
        assertThat(cluster)
                .extracting(Settings.Cluster::team, Settings.Cluster::replicasOnly, Settings.Cluster::discoversByDns)
                .containsExactly("dba", true, true);
        assertThat(cluster.members().get(0).awsIam()).isEqualTo(new Endpoint.AwsIam("eu-west-1"));
        assertThat(cluster.rules().configured())
                .extracting(policy -> policy.name() + " " + policy.severity() + " " + policy.team())
                .containsExactly(Policy.UNNAMED + " WARNING ", "a WARNING shop", "b CRITICAL ");
        assertThat(settings.storage().directory()).isEqualTo(directory.resolve("state"));
        assertThat(settings.storage().peers()).containsExactly(URI.create("http://locks-peers:10187"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url = "postgres://u@a?sslmode=prefer", auth = aws-iam     | needs TLS
            url = "postgres://u@a", auth = aws-iam, tls.mode = disable | needs TLS
            url = "postgres://u:p@a", auth = aws-iam                  | remove the password
            url = "postgres://u@a", auth = aws-iam, password-file = p | remove the password
            url = "postgres://u@a", aws-region = eu-west-1            | only with auth = aws-iam
            url = "postgres://u@a", url-file = f                      | keep one
            url = "postgres://u@a", user-file = f                     | keep one
            url = "postgres://u@a", discovery = consul                | one of static, dns
            url = "postgres://u@a", tls.cert-file = c                 | go together
            url = "postgres://a"                                      | no user is given
            url-file = "postgres://u:p@a"                             | not a URL
            """)
    void settingsThatDoNotFitTogetherAreRefused(String settings, String message) {
        assertThatThrownBy(() -> cluster(settings)).hasMessageContaining(message);
    }

    @Test
    void anIamTokenIsEncryptedOnLoopbackToo() throws Exception {
        assertThat(firstMember(cluster("url = \"mysql://u@localhost\", auth = aws-iam"))
                        .tlsMode())
                .isEqualTo(TlsMode.REQUIRE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "url = \"postgres://u@a\", password-file = gone",
                "url = \"postgres://a\", user-file = gone",
                "url = \"postgres://u@a\", tls.ca-file = gone",
                "url = \"postgres://u@a?sslcert=gone&sslkey=gone\"",
                "url = \"mysql://u@a?serverRSAPublicKeyFile=gone\"",
                "url-file = gone, locks = [{ name = a, key = \"sess_*\" }]"
            })
    void aMissingFileCostsOnlyItsCluster(String cluster) throws Exception {
        Settings settings = cluster(cluster);
        assertThat(settings.unreadableFiles())
                .singleElement()
                .asString()
                .contains("e.conf:1: clusters[0].", "gone does not exist");
        assertThat(settings.warnings()).isEqualTo(settings.unreadableFiles());
        assertThat(settings.clusters().get(1).members()).hasSize(1);
    }

    @Test
    void urlAndUserComeFromFiles() throws Exception {
        Path url = write("url", "postgresql://a:1,b/app\n");
        write("user", "first\n");
        Settings settings = cluster("url-file = url, user-file = user");
        assertThat(settings.urlFiles()).containsExactly(url);
        assertThat(settings.clusters().get(0).members())
                .extracting(Endpoint::name)
                .containsExactly("a:1", "b:5432");
        write("user", "second\n");
        assertThat(firstMember(settings).user().reveal()).isEqualTo("second");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "hunter",
                "postgres://u:hunter@a:x",
                "postgres://a?password=hunter",
                "postgres://u:hunter@a?options=x"
            })
    void anUnusableUrlFileIsThatClustersProblem(String text) throws Exception {
        Path url = write("url", text);
        Settings settings = cluster("url-file = url");
        assertThat(settings.clusters().get(0).members()).isEmpty();
        assertThat(settings.clusters().get(0).unreadableUrl())
                .extracting(Problem::reason)
                .isEqualTo(Problem.Reason.AUTH);
        assertThat(settings.urlFiles()).containsExactly(url);
        assertThat(settings.unreadableFiles()).hasSize(1);
        assertThat(settings.toString()).doesNotContain("hunter");
    }

    @Test
    void whatAUrlFileHoldsNeverMakesTheConfigurationInvalid() throws Exception {
        write("url", "postgresql://u@a");
        assertThat(cluster("url-file = url, locks = [{ name = a, key = \"sess_*\" }]")
                        .warnings())
                .singleElement()
                .asString()
                .contains("a wildcard cannot match it");
    }

    @Test
    void postgresExportersVariablesAreAWholeConfiguration() throws Exception {
        String uri = "db:5433/app?sslmode=disable";
        for (Map<String, String> environment : List.of(
                Map.of("DATA_SOURCE_URI", uri, "DATA_SOURCE_USER", "me", "DATA_SOURCE_PASS", "p@%41"),
                Map.of(
                        "DATA_SOURCE_URI_FILE", write("uri", uri + "\n").toString(),
                        "DATA_SOURCE_USER_FILE", write("user", "me\n").toString(),
                        "DATA_SOURCE_PASS_FILE", write("pass", "p@%41\n").toString()))) {
            Settings settings = new SettingsLoader(null, environment, null).load();
            assertThat(firstMember(settings))
                    .extracting(
                            Endpoint::name,
                            Endpoint::database,
                            Endpoint::tlsMode,
                            member -> member.user().reveal(),
                            member -> member.password().reveal())
                    .containsExactly("db:5433", "app", TlsMode.DISABLE, "me", "p@%41");
            assertThat(settings.warnings()).isEmpty();
        }
    }

    @Test
    void aVariableThatIsNotUsedAndAnEmptyListAreSaidPlainly() throws Exception {
        Map<String, String> environment = Map.of("DATA_SOURCE_NAME", "postgres://u:hunter@a");
        assertThat(load("clusters = []", environment).warnings())
                .satisfiesExactly(
                        unused -> assertThat(unused).contains("DATA_SOURCE_NAME is set but not used"),
                        empty -> assertThat(empty).contains("no database is watched"));
        assertThat(load("clusters = [{ name = a, url = ${DATA_SOURCE_NAME} }]", environment)
                        .warnings())
                .isEmpty();
    }

    @Test
    void aPasswordThatTheLocaleDamagedIsRefusedWithTheRemedy() {
        assertThatThrownBy(
                        () -> new SettingsLoader(null, Map.of("DATA_SOURCE_NAME", "postgres://u:hunter\uFFFD@a"), null)
                                .load())
                .hasMessageStartingWith("DATA_SOURCE_NAME: the environment variable")
                .hasMessageContaining("LC_ALL=C.UTF-8")
                .hasMessageNotContaining("hunter");
    }
}
