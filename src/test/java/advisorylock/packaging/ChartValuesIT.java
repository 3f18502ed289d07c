package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.config.InvalidConfiguration;
import advisorylock.config.SettingsLoader;
import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Programs;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values become a configuration that the exporter accepts, or are refused before they reach a cluster. */
class ChartValuesIT {
    static Stream<Named<String>> examples() throws IOException {
        Stream<Named<String>> manual = Pattern.compile("(?s)```yaml\n(.*?)```")
                .matcher(Files.readString(Path.of("docs/helm.md")))
                .results()
                .map(block -> Named.of("docs/helm.md", block.group(1)));
        return Stream.concat(Chart.ciFiles().stream().map(file -> Named.of(file, Chart.ci(file))), manual);
    }

    @ParameterizedTest
    @MethodSource("examples")
    void eachPodPassesTheOfflineCheckWithTheSecretsThatItMounts(String values) {
        Programs.run("helm", "lint", "--strict", Chart.DIRECTORY, Chart.valuesFlag(values))
                .orFail();
        Manifests manifests = Chart.render(values);
        Map<String, String> secret = new HashMap<>(Pod.certificateSecret(new CertificateAuthority(), "any"));
        secret.putAll(Map.of("password", "any", "token", "any", "username", "any", "uri", "mysql://me:any@db"));

        assertThat(manifests.all("Deployment"))
                .isNotEmpty()
                .allSatisfy(deployment -> new Pod(manifests, deployment, name -> secret)
                        .command()
                        .run("check", "--offline")
                        .orFail());
    }

    @Test
    void bigNumbersKeepEveryDigit() {
        assertThat(Chart.render(Chart.ci("full-values.yaml")).yaml())
                .contains("\"max-locks\": 1000000,", "\"key\": \"1234567890123456789\"", "fsGroup: 1000660000");
        assertThat(Chart.render("{config: {sampling: {max-locks: 250000}}, minReadySeconds: 1000000}")
                        .yaml())
                .contains("\"max-locks\": 250000\n", "minReadySeconds: 1000000\n");
    }

    /** A key whose entries are all commented out is null, and Helm then drops its default too. */
    @Test
    void emptiedValuesStillRender() {
        Manifests manifests = Chart.render("""
                config:
                  clusters:
                  web: {tls: {cert-file: /secrets/web/tls.crt, key-file: /secrets/web/tls.key}}
                commonLabels:
                podLabels:
                podAnnotations:
                strategy:
                serviceMonitor: {enabled: true, labels: null, tlsConfig: null}
                prometheusRule: {enabled: true, disabled: null, additionalRuleLabels: null}
                """);

        assertThat(manifests.configOf(manifests.one("Deployment")).get("clusters"))
                .hasToString("[]");
        assertThat(manifests.one("PrometheusRule").findValuesAsText("alert")).contains("AdvisoryLockForgotten");
    }

    @Test
    void imageIsTheProjectsVersionUnlessPinned() {
        String digest = "sha256:" + "0".repeat(64);

        assertThat(image("{}")).isEqualTo("advisory-lock-exporter:" + System.getProperty("project.version"));
        assertThat(image("image: {repository: team/locks, tag: v2, digest: '" + digest + "'}"))
                .isEqualTo("team/locks@" + digest);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "url: 'mysql://db', password: s3cret",
                "url: 'mysql://me:s3cret@db'",
                "url: 'postgresql://me@server:s3cret/#?a=b@db:5432/app'",
                "url: 'jdbc:postgresql://db/app?user=me&password=s3cret'",
                "url: 'host=db user=me Password = s3cret'",
                "url: 'me:s3cret@tcp(db:3306)/'"
            })
    void passwordIsRefusedWithoutBeingPrinted(String settings) {
        assertThat(refusal("config: {clusters: [{name: shop, " + settings + "}]}"))
                .contains("password-file: /secrets/NAME/KEY")
                .doesNotContain("s3cret");
    }

    @Test
    void userWithAnAtSignIsNoPassword() {
        String url = "postgresql://db:5432/app?user=me@server";

        assertThat(Chart.render("config: {clusters: [{name: shop, url: '" + url + "'}]}")
                        .yaml())
                .contains(url);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            config: {locks: [{name: a, key: 1234567890123456789}]}                         | /config/locks/0/key
            config: {clusters: [{name: a, url: u, locks: [{name: a, key: 42}]}]}           | /config/clusters/0/locks/0/key
            config: {sampling: {interval: 30}}                                             | /config/sampling/interval
            config: {cluster: []}                                                          | cluster
            config: {clusters: [{name: a, url: 'mysql://me@u'}, {name: a, url: v}]}        | two clusters are named "a"
            config: {clusters: [{name: a, url-file: /secrets/a}]}                          | /secrets/NAME/KEY
            config: {web: {listen-address: "127.0.0.1:10187"}}                             | /config/web/listen-address
            shards: 0                                                                      | /shards
            prometheusRule: {enabled: true, disabled: {Forgotten: true}}                   | The alerts are AdvisoryLockForgotten
            prometheusRule: {enabled: true, additionalRuleLabels: {cluster: prod}}         | apart by cluster
            {serviceMonitor: {enabled: true}, config: {web: {bearer-token-file: /token}}}  | set serviceMonitor.authorization
            {serviceMonitor: {enabled: true}, config: {web: {tls: {cert-file: /c, key-file: /k, client-ca-file: /a}}}} | set serviceMonitor.tlsConfig.cert
            """)
    void mistakeIsRefusedByName(String values, String message) {
        assertThat(refusal(values)).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            clusters: [{name: a}]                                                                    | either url or url-file
            clusters: [{name: a, url: 'mysql://me@db', url-file: /u}]                                | either url or url-file
            clusters: [{name: a, url: 'db:5432', user: me}]                                          | starts with postgresql://
            clusters: [{name: a, url: 'mysql://db'}]                                                 | needs user or user-file
            clusters: [{name: a, url: 'mysql://db', user: me, user-file: /u}]                        | both user and user-file
            clusters: [{name: a, url: 'mysql://me@db', auth: aws-iam, password-file: /p}]            | Remove password-file
            clusters: [{name: a, url: 'mysql://me@db', auth: aws-iam, tls: {mode: disable}}]         | needs TLS
            clusters: [{name: a, url: 'mysql://me@db', aws-region: eu-west-1}]                       | only with auth: aws-iam
            clusters: [{name: a, url: 'mysql://me@db', tls: {cert-file: /c}}]                        | both tls.cert-file and tls.key-file
            clusters: [{name: a, url: 'mysql://db', user: '${USER}'}]                                | does not expand ${USER}
            clusters: [{name: a, url: 'mysql://me@db', locks: [{name: b, user: c}, {name: b, user: d}]}] | "b" is repeated
            {clusters: [], locks: [{name: unnamed, key: a}]}                                         | Choose another
            {clusters: [], locks: [{name: a, key: a, kind: leader, max-hold: 1h}]}                   | only kind: job
            {clusters: [], locks: [{name: a, key: a, min-holders: 1}]}                               | the locks of one cluster
            {clusters: [], locks: [{name: a, key: a, max-hold: 1 fortnight}]}                        | the unit must be
            {clusters: [], locks: [{name: a, key: a, severity: page}]}                               | /config/locks/0/severity
            {clusters: [], locks: [{name: flyway}], known-locks: false}                              | needs a key
            {clusters: [], sampling: {interval: 100ms}}                                              | from 250ms to 1h
            {clusters: [], sampling: {timeout: 9m 61s}}                                              | from 100ms to 10m
            {clusters: [], detail: {max-keys: 10001}}                                                | /config/detail/max-keys
            {clusters: [], web: {listen-address: ':70000'}}                                          | from 1 to 65535
            """)
    void whatTheExporterWouldRefuseIsRefusedByTheChart(String config, String message) throws IOException {
        Path file =
                Scratch.file("exporter.conf", Manifests.YAML.readTree(config).toString());

        assertThatThrownBy(new SettingsLoader(file, Map.of(), null)::load).isInstanceOf(InvalidConfiguration.class);
        assertThat(refusal("config: " + Files.readString(file))).contains(message);
    }

    @Test
    void onlyTheNamedKeysOfASecretAreMounted() {
        assertThat(Chart.render(Chart.ci("full-values.yaml")).one("Deployment").findValues("secret"))
                .map(volume -> volume.get("secretName").asText() + volume.findValuesAsText("key"))
                .containsExactly(
                        "billing-db[ca.crt, password]",
                        "billing.client[tls.crt, tls.key]",
                        "shop-ca[ca.crt]",
                        "shop-db[password, uri, username]");
    }

    private static String image(String values) {
        JsonNode deployment = Chart.render(values).one("Deployment");
        return deployment.at("/spec/template/spec/containers/0/image").asText();
    }

    private static String refusal(String values) {
        Result result = Chart.template(Chart.DIRECTORY, values);
        assertThat(result.exitCode()).as(result.stdout()).isNotZero();
        return result.output();
    }
}
