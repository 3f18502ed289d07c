package advisorylock.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import advisorylock.config.Endpoint.TlsMode;
import advisorylock.rule.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsLoaderTest {
    private static final String CLUSTER = "clusters = [{ name = db, url = \"postgres://u@db\" }]\n";

    @TempDir
    Path directory;

    private Settings load(String text) throws IOException, InvalidConfiguration {
        return new SettingsLoader(
                        Files.writeString(directory.resolve("e.conf"), text), Map.of("SECRET", "a#b${c}"), null)
                .load();
    }

    private List<String> errors(String text) throws IOException {
        try {
            load(text);
            return List.of();
        } catch (InvalidConfiguration e) {
            return e.errors().stream()
                    .map(error -> error.replace(directory + "/", ""))
                    .toList();
        }
    }

    private Endpoint member(String settings) throws IOException, InvalidConfiguration {
        return load("clusters = [{ name = db, user = u, " + settings + " }]")
                .clusters()
                .get(0)
                .members()
                .get(0);
    }

    @Test
    void oneUrlIsAWholeConfiguration() throws InvalidConfiguration {
        Settings settings = new SettingsLoader(null, Map.of("DATA_SOURCE_NAME", "postgres://me:pw@a,b"), null).load();
        assertThat(settings.sampling())
                .isEqualTo(new Settings.Sampling(Duration.ofSeconds(10), Duration.ofSeconds(5), 250_000));
        assertThat(settings.clusters())
                .extracting(Settings.Cluster::name, cluster -> cluster.members().size())
                .containsExactly(tuple("default", 2));
        assertThat(settings.web().listenAddress()).hasToString(":10187");
        assertThat(settings.toString()).doesNotContain("pw");
    }

    @Test
    void aFileFromWindowsInJsonReadsLikeAnyOther() throws Exception {
        Settings settings = load(
                "\uFEFF{\r\n\"clusters\": [{\"name\": \"db\", \"url\": \"postgres://u@db\"}],\r\n\"locks\": [{\"name\": \"a\", \"key\": 1, \"kind\": \"LEADER\"}]\r\n}\r\n");
        assertThat(settings.clusters().get(0).rules().policy("a").orElseThrow().kind())
                .isEqualTo(Policy.Kind.LEADER);
    }

    @ParameterizedTest
    @CsvSource({"2 hours, PT2H", "'\"2 Hours\"', PT2H", "1h30m, PT1H30M", "1.5h, PT1H30M", "15min, PT15M", "1w, PT168H"
    })
    void durationsAreTakenAsPeopleTypeThem(String typed, Duration expected) throws Exception {
        assertThat(load(CLUSTER + "unnamed.max-hold = " + typed)
                        .clusters()
                        .get(0)
                        .rules()
                        .policy("unnamed")
                        .orElseThrow()
                        .maxHold())
                .isEqualTo(expected);
    }

    @Test
    void passwordsArriveWhole() throws Exception {
        Files.writeString(directory.resolve("pw"), " p@:/#% \r\n");
        assertThat(member("url = \"mysql://db\", password-file = pw").password().reveal())
                .isEqualTo(" p@:/#% ");
        assertThat(member("url = \"mysql://db\", password = ${SECRET}")
                        .password()
                        .reveal())
                .isEqualTo("a#b${c}");
        assertThat(member("url = \"mysql://db\", password = 0070").password().reveal())
                .isEqualTo("0070");
    }

    @ParameterizedTest
    @CsvSource({
        "db, VERIFY_FULL",
        "localhost.example.com, VERIFY_FULL",
        "127.0.0.1.example.com, VERIFY_FULL",
        "localhost, PREFER",
        "127.0.0.9, PREFER",
        "[::1], PREFER",
        "db?sslmode=require, REQUIRE",
        "db?sslmode=require&sslrootcert=system, VERIFY_FULL",
        "db?ssl=false, DISABLE"
    })
    void tlsIsVerifiedUnlessOnLoopbackOrToldOtherwise(String host, TlsMode mode) throws Exception {
        assertThat(member("url = \"postgres://" + host + "\"").tlsMode()).isEqualTo(mode);
    }

    @Test
    void allErrorsComeAtOnceWithFileLineAndRemedy() throws IOException {
        assertThat(errors("""
                sampling { interval = 30, max-locks = 1.9 }
                clusters = [
                  { name = a, url = "postgres://u@a", pasword = x }
                  { name = a, url = "postgres://u@b", replicas-only = maybe }
                ]
                detial { max-keys = 1 }
                """))
                .containsExactly(
                        "e.conf:1: sampling.interval: write a positive duration with its unit, such as 30s, 15m or 2h",
                        "e.conf:1: sampling.max-locks: write a whole number from 1 to 10000000",
                        "e.conf:3: unknown setting clusters[0].pasword; did you mean password?",
                        "e.conf:4: clusters[1].name: the name a is repeated; give each cluster its own, or list its members in one url",
                        "e.conf:4: clusters[1].replicas-only: write true or false",
                        "e.conf:6: unknown setting detial; did you mean detail?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sampling.interval = 100ms                                         | from 250ms to 1h
            sampling.timeout = null                                           | write one value
            locks = [{ name = a, key = 1, min-holders = 1 }]                  | move the rule into the locks of the cluster
            locks = [{ name = a, key = "1, 2" }, { name = b, key = "1,2" }]   | b can never be told apart from a
            locks = [{ name = a, key = b }, { name = b, key = -68821088 }]    | b can never be told apart from a
            locks = [{ name = a, key = "9,*" }, { name = b, key = "9,1" }]    | put the narrower first
            locks = [{ name = a, key = "s*" }, { name = b, key = "s*" }]      | b can never be told apart from a
            locks = [{ name = a, key = 1 }, { name = a, key = 2 }]            | the name a is repeated
            locks = [{ name = unnamed, key = 1 }]                             | choose another
            locks = [{ name = a }]                                            | at least one of key
            locks = [{ name = a, key = 1, kind = leader, max-hold = 1h }]     | has no limits
            locks = [{ name = a, key = 1, kind = boss }]                      | one of job, leader, ignore
            locks = [{ name = a, key = 9223372036854775808 }]                 | signed 64-bit
            locks = [{ name = a, key = "4294967295,1" }]                      | signed 32-bit
            locks = [{ name = a, key = 'job' }]                               | straight double quotes
            locks = [{ name = a, key = “job” }]                               | straight double quotes
            locks = [{ name = a, key = 0x3d32ad9e }]                          | plain decimal
            locks = [{ name = a, key = "72,707,369" }]                        | plain decimal
            locks = [{ name = a, key = 7.2707369e+07 }]                       | plain decimal
            locks = [{ name = a, key = "hashtext('x')" }]                     | plain decimal
            locks = [{ name = a, key = 666,999 }]                             | in double quotes
            locks { a { key = 1 } }                                           | write a list of objects
            web.listen-address = "${PORT}"                                    | not replaced inside quotes
            web.listen-address = ${PORT}                                      | PORT is not set
            web.tls.cert-file = x                                             | web.tls.key-file: this setting is missing
            include url("http://127.0.0.1:1/x")                               | include is not supported
            locks = [{ name = a, key = nightly; }]                            | the ; would become part
            locks = [{ name = a, key = "${JOB}" }]                            | not replaced inside quotes
            locks = [{ name = a, user = app, key = ${?UNSET}, kind = ignore }] | UNSET is not set, which would change
            locks = [{ name = a, key = ${?UNSET}"*", kind = ignore }]         | UNSET is not set, which would change
            locks = [{ name = a, key = 1, user = ${?UNSET} }]                 | UNSET is not set, which would change
            locks = [${?narrow} { name = a, user = app }]                     | is not set, which would change
            r { key = ${?UNSET} }, locks = [${r} { name = a, user = app }]    | UNSET is not set, which would change
            locks = [{ name = a, key = 1 } { name = b, user = app }]          | its own { }
            locks = [{ name = a, key = 1, key = 2 }]                          | its own { }
            locks += { name = a, key = 1 }, locks = []                        | would drop the first list
            clusters = []                                                     | set again after line 1
            locks = [{ name = flywy, max-hold = 2h }]                         | did you mean the catalogue's flyway?
            known-locks = false, locks = [{ name = flyway, max-hold = 2h }]   | at least one of key
            locks = [{ name = a, key = 1, severity = page }]                  | one of critical, warning
            common { user = me }                                              | unknown setting common
            a = ${a}, locks = ${a}                                            | refers to nothing or to itself
            storage.peers = "http://a"                                        | write a list
            storage.peers = ["locks-peers:10187"]                             | URL of another exporter
            storage.peers = ["http://me:pw@a"]                                | URL of another exporter
            include "x.conf"                                                  | include is not supported
            include required(classpath("reference.conf"))                     | include is not supported
            """)
    void aMistakeIsNamedWithItsLine(String line, String message) throws IOException {
        assertThat(errors(CLUSTER + line))
                .singleElement()
                .asString()
                .startsWith("e.conf:2: ")
                .contains(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "password = hunter#2",
                "password = hunter//2",
                "password = hunter@2",
                "password = \"hunter\\2\"",
                "password = \"hunter",
                "password = [hunter]",
                "password hunter",
                "password = hunter#",
                "password = 'hunter'",
                "password = x,hunter='2'",
                "password = x,hunter=${hunter}",
                "password-file = \"postgres://u:hunter@db\"",
                "password = x,hunter=2",
                "password = x, hunter:2",
                "url = \"postgres://u@db/x&password=hunter\"",
                "url = \"postgres://u@db?sslrootcert=ca?password=hunter\"",
                "password = hunter${hunter}"
            })
    void aMistypedPasswordIsRefusedAndNotRepeated(String line) throws IOException {
        assertThat(errors("clusters = [{ name = db, url = \"postgres://u@db\"\n" + line + "\n}]"))
                .isNotEmpty()
                .noneMatch(error -> error.contains("hunter"));
    }

    @Test
    void missingBracesBetweenTwoClustersAreRefusedWithBothLines() throws IOException {
        assertThat(errors("""
                clusters = [{
                  name = a
                  url = "postgres://u@a"
                  name = b
                  url = "postgres://u@b"
                }]"""))
                .satisfiesExactly(
                        name -> assertThat(name)
                                .startsWith("e.conf:4: clusters[0].name: this is set again after line 2"),
                        url -> assertThat(url).startsWith("e.conf:5: clusters[0].url: this is set again after line 3"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sampling.interval = 1s, sampling { interval = 2s }                   | only the later value counts
            web.bearer-token-file = ${?TOKEN_FILE}                               | TOKEN_FILE is not set, so it is left out
            locks = [{ name = a, key = job-5108 }, { name = b, key = job-23316 }] | that of a (line 2) both hash to the PostgreSQL key
            """)
    void whatIsValidButLosesSomethingGivesAWarning(String line, String warning) throws Exception {
        assertThat(load(CLUSTER + line).warnings()).singleElement().asString().contains("e.conf:2: ", warning);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sampling.interval = 1s#comment",
                "sampling.interval = 1s, sampling.interval = ${?UNSET}",
                "sampling { interval = 1s }, sampling { timeout = ${sampling.interval} }",
                "locks = [{ name = a, key = 1, key = ${?UNSET} }]",
                "locks = [{ name = a, key = 1 }], locks += { name = b, key = 2 }",
                "locks = [{ name = a, key = 1 }], locks = ${locks} [{ name = b, key = 2 }]",
                "locks = [{ name = a, key = \"'a;#//\" }] # key = 'a' ${UNSET} name = b",
                "locks = [{ name = a, key = \"\"\"a\"b # ' \"\"\" }]",
                "\"locks\"\n:\n[ // first\n{ \"name\"\n: a, key = O'Brien }\n,\n{ name = b, key = 2 } ]"
            })
    void hoconThatMeansWhatItSaysGivesNoWarning(String line) throws Exception {
        assertThat(load(CLUSTER + line).warnings()).isEmpty();
    }

    @Test
    void aThousandAppendedRulesKeepTheirOrderAndTheirLines() throws Exception {
        String appended = IntStream.range(1, 1000)
                .mapToObj(i -> "# seen\nlocks += { name = r%d, key = %1$d } # twice\n%s"
                                .formatted(i, i == 500 ? "detail {}" : "")
                        + "\n")
                .collect(Collectors.joining());
        String text = CLUSTER + "locks = [{ name = r0, key = 0 }]\n" + appended;
        assertThat(load(text).clusters().get(0).rules().configured().stream()
                        .skip(1)
                        .map(Policy::name))
                .containsExactlyElementsOf(
                        IntStream.range(0, 1000).mapToObj(i -> "r" + i).toList());
        assertThat(errors(text.replace("key = 999", "key = []")))
                .singleElement()
                .asString()
                .startsWith("e.conf:2998: locks[999].key");
    }

    @Test
    void yamlIsNamedAsTheCause() throws IOException {
        assertThat(errors("clusters:\n  - name: db\n    url: postgres://u@db\n"))
                .singleElement()
                .asString()
                .contains("looks like YAML");
    }

    @Test
    void anyNumberOfClustersShareSettingsAndRules() throws Exception {
        String common =
                "common { user = me, team = db, locks = [{ name = boss, key = 1, kind = leader, min-holders = 1 }] }\n";
        Settings settings = load(common
                + IntStream.range(0, 5_000)
                        .mapToObj(i -> "${common} { name = c%d, url = \"postgres://h%1$d\" }\n".formatted(i))
                        .collect(Collectors.joining("", "clusters = [", "]")));
        assertThat(settings.clusters()).hasSize(5_000).allSatisfy(cluster -> {
            assertThat(cluster.team()).isEqualTo("db");
            assertThat(cluster.rules().policy("boss")).map(Policy::minHolders).hasValue(1);
        });
        assertThat(settings.warnings()).isEmpty();
        assertThat(load(common + "clusters = [${common} { name = a, url = \"postgres://a\", locks = [] }]")
                        .warnings())
                .singleElement()
                .asString()
                .contains("its locks replace common.locks");
    }

    @Test
    void unsetVariablesHideNoOtherError() throws IOException {
        assertThat(errors("clusters = [{ name = db, url = ${URL}, user = ${WHO} }]\nsampling.interval = 10"))
                .hasSize(3)
                .anyMatch(error -> error.contains("URL is not set"))
                .anyMatch(error -> error.contains("WHO is not set"));
    }

    @Test
    void aUrlGivenAsTheFileIsNotRepeated() {
        assertThatThrownBy(() -> new SettingsLoader(Path.of("postgresql://u:hunter@h/db"), Map.of(), null).load())
                .hasMessageContaining("DATA_SOURCE_NAME")
                .hasMessageNotContaining("hunter");
    }

    @Test
    void inputPastALimitIsRefused() throws IOException {
        String rules = IntStream.range(0, 1000)
                .mapToObj(i -> "{ name = r" + i + ", key = " + i + " }\n")
                .collect(Collectors.joining());
        assertThat(errors(CLUSTER + "locks = [" + rules + "]")).isEmpty();
        assertThat(errors(CLUSTER + "locks = [" + rules + "{ name = x, key = x }]"))
                .singleElement()
                .asString()
                .contains("limit is 1000");
        String hosts = IntStream.range(0, 5001).mapToObj(i -> "h" + i).collect(Collectors.joining(","));
        assertThat(errors(CLUSTER.replace("@db", "@" + hosts)))
                .singleElement()
                .asString()
                .contains("limit of 5000");
        assertThat(errors(CLUSTER.replace("@db", "@" + hosts.substring(0, hosts.indexOf(",h200,"))) + "locks = ["
                        + rules + "]"))
                .singleElement()
                .asString()
                .contains("members times lock names is 200200");
        assertThat(errors(CLUSTER + " ".repeat(4 << 20)))
                .singleElement()
                .asString()
                .contains("limit of 4 MiB");
        for (String nested :
                List.of("locks = " + "[".repeat(100_000), "{".repeat(100_000), "a.".repeat(100) + "a = 1")) {
            assertThat(errors(nested)).singleElement().asString().contains("nested too deeply");
        }
        String doubling = IntStream.range(0, 40)
                .mapToObj(i -> "a%d = ${a%d}${a%2$d}\n".formatted(i, i + 1))
                .collect(Collectors.joining());
        assertThat(errors(doubling + "a40 = x")).singleElement().asString().contains("substitutions");
        assertThat(errors(CLUSTER + "locks = [{}]\n" + "locks = ${locks} ${locks}\n".repeat(40)))
                .singleElement()
                .asString()
                .contains("substitutions");
    }

    @Test
    void anotherEncodingIsNamedAsTheCause() throws IOException {
        Path file = Files.writeString(directory.resolve("e.conf"), CLUSTER, java.nio.charset.StandardCharsets.UTF_16);
        assertThatThrownBy(() -> new SettingsLoader(file, Map.of(), null).load())
                .hasMessageContaining("save it as UTF-8");
    }

    @Test
    void anyDamageGivesSettingsOrErrorsThatNameTheFile() throws IOException {
        String clean = CLUSTER
                + "sampling { interval = 2s }\nlocks = [{ name = a, key = \"1,2\", kind = job }]\nlocks += { name = b, key = 3 }\nlocks += { name = c, key = 4 }\nweb.listen-address = \":1\"\n";
        List<String> damage = List.of(
                "", "{", "}", "[", "]", "\"", ",", "${", "${?x}", "=", ".", "\n", "\0", "\\", "null", "1e999", "+=",
                "*");
        Random random = new Random(8);
        for (int round = 0; round < 4_000; round++) {
            int at = random.nextInt(clean.length() - 3);
            String text = clean.substring(0, at)
                    + damage.get(random.nextInt(damage.size()))
                    + clean.substring(at + random.nextInt(4));
            assertThat(errors(text)).as(text).allMatch(error -> error.startsWith("e.conf:"));
        }
    }
}
