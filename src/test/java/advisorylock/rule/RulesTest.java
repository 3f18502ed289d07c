package advisorylock.rule;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.config.TestConfig;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RulesTest {
    private static final Identity HOLDER = new Identity("app", "alice", "Que Locker: 7", "");

    private static Rules rules(String configuration) {
        return TestConfig.load(
                        configuration.contains("clusters")
                                ? configuration
                                : "clusters = [{ name = db, url = \"postgres://u@a\" }]\n" + configuration)
                .clusters()
                .get(0)
                .rules();
    }

    private static String name(String configuration, Identity holder, Key key) {
        return rules(configuration).forHolder(holder, key.form()).apply(key).name();
    }

    static Stream<Arguments> keys() {
        return Stream.of(
                Arguments.of("billing_daily_usage", Key.number(1591364940), true),
                // django-pglocks, Symfony Lock, with_advisory_lock, MD5, django-pglock and Yii
                Arguments.of("task_manager_lock", Key.number(1226251610), true),
                Arguments.of("nightly_report", Key.number(-2354254), true),
                Arguments.of("nightly_report", Key.number(4292613042L), true),
                Arguments.of("nightly_report", Key.pair(2145129394, 0), true),
                Arguments.of("nightly_report", Key.number(-17531942199741485L), true),
                Arguments.of("nightly_report", Key.number(1206044372468182626L), true),
                Arguments.of("nightly_report", Key.pair(13040, 9044), true),
                // DistributedLock, hashed and packed
                Arguments.of("nightly_report", Key.number(-821034287718207438L), true),
                Arguments.of("nightly", Key.pair(-576242034, -1690517505), true),
                Arguments.of("scheduler", Key.pair(-410040740, -1653185052), true),
                // FNV-1
                Arguments.of("atlas_migrate_execute", Key.number(2686470616L), true),
                Arguments.of("nightly_report", Key.number(4111767160662283049L), true),
                // Hashes that could as well be row ids
                Arguments.of("job43959", Key.pair(1, 56054), false),
                Arguments.of("job3256", Key.number(25833), false),
                Arguments.of("b", Key.number(-68821088), true),
                Arguments.of("Billing", Key.named(Key.Form.FOLDED_NAME, "billing"), true),
                Arguments.of("Billing", Key.named(Key.Form.CUT_NAME, "billing"), false),
                Arguments.of("\"İȺ\"", Key.named(Key.Form.FOLDED_NAME, "iȺ"), true),
                Arguments.of("x".repeat(70), Key.named(Key.Form.CUT_NAME, "x".repeat(64)), true),
                Arguments.of("\"ns/Job\"", Key.service("ns", "Job"), true),
                Arguments.of("9007199254740993", Key.number(9007199254740993L), true),
                Arguments.of("\"-9223372036854775808\"", Key.number(Long.MIN_VALUE), true),
                Arguments.of("42", Key.named(Key.Form.FOLDED_NAME, "42"), true),
                Arguments.of("1", Key.pair(0, 1), false),
                Arguments.of("\"666, 999\"", Key.pair(666, 999), true),
                Arguments.of("\"(-1,-2)\"", Key.pair(-1, -2), true),
                Arguments.of("\"9, *\"", Key.pair(9, -5), true),
                Arguments.of("\"9,*\"", Key.pair(19, 5), false),
                Arguments.of("\"9*\"", Key.pair(9, 5), false),
                Arguments.of("\"*\"", Key.pair(9, 5), true),
                Arguments.of("\"SESS_*\"", Key.named(Key.Form.FOLDED_NAME, "sess_ab"), true));
    }

    @ParameterizedTest
    @MethodSource("keys")
    void aKeyMatchesAsEachEngineShowsIt(String typed, Key key, boolean matches) {
        assertThat(name("locks = [{ name = mine, key = " + typed + " }]", HOLDER, key))
                .isEqualTo(matches ? "mine" : "unnamed");
    }

    @Test
    void theClustersRulesComeFirstThenTheGlobalOnesThenTheCatalogue() {
        String configuration = """
                clusters = [{ name = db, url = "postgres://u@a", locks = [{ name = own, key = 72707369, database = own }] }]
                locks = [{ name = que, application = "Que Locker*", user = alice }]""";
        Key prisma = Key.number(72707369);
        assertThat(name(configuration, new Identity("own", "alice", "Que Locker", ""), prisma))
                .isEqualTo("own");
        assertThat(name(configuration, HOLDER, prisma)).isEqualTo("que");
        assertThat(name(configuration, new Identity("app", "bob", "Que Locker", ""), prisma))
                .isEqualTo("prisma_migrate");
        assertThat(name("known-locks = false", HOLDER, prisma)).isEqualTo("unnamed");
    }

    @Test
    void aRuleWithACatalogueNameSetsThatNamesLimits() {
        Rules rules = rules("locks = [{ name = flyway, key = 5, max-hold = 2h }]");
        assertThat(rules.forHolder(HOLDER, Key.Form.NUMBER)
                        .apply(Key.number(77433833903597L))
                        .maxHold())
                .isEqualTo(Duration.ofHours(2));
    }

    @Test
    void aCatalogueNameNeedsNoMatcherAndKeepsItsOtherValues() {
        Rules rules = rules("""
                clusters = [{ name = db, url = "postgres://u@a", locks = [
                  { name = flyway, team = shop }, { name = electric, min-holders = 1 } ] }]
                locks = [{ name = flyway, max-hold = 2h }, { name = pg_repack, severity = warning }, { name = mine, key = 5 }]""");
        Function<Key, Policy> numbers = rules.forHolder(HOLDER, Key.Form.NUMBER);
        assertThat(numbers.apply(Key.number(77433833903597L)))
                .extracting(Policy::name, Policy::maxHold, Policy::team)
                .containsExactly("flyway", Duration.ofHours(2), "shop");
        assertThat(numbers.apply(Key.number(-1768572819)))
                .extracting(Policy::kind, Policy::minHolders)
                .containsExactly(Policy.Kind.LEADER, 1);
        assertThat(rules.forHolder(HOLDER, Key.Form.PAIR).apply(Key.pair(16185446, 1)))
                .extracting(Policy::maxHold, Policy::severity)
                .containsExactly(Duration.ofHours(24), Policy.Severity.WARNING);
        assertThat(numbers.apply(Key.number(5)).name()).isEqualTo("mine");
        assertThat(numbers.apply(Key.number(6)).isUnnamed()).isTrue();
    }

    @Test
    void theIndexFindsWhatTryingEachRuleInTurnWould() {
        Random random = new Random(4);
        for (int round = 0; round < 300; round++) {
            List<String> patterns =
                    Stream.generate(() -> word(random, "ab*")).limit(8).toList();
            RuleList list = new RuleList(IntStream.range(0, patterns.size())
                    .mapToObj(i -> new Rule(
                            new Policy(
                                    "" + i,
                                    Policy.Kind.JOB,
                                    Duration.ZERO,
                                    Duration.ZERO,
                                    Policy.Scope.SESSION,
                                    0,
                                    false,
                                    Policy.Severity.CRITICAL,
                                    ""),
                            new KeyPattern(patterns.get(i))))
                    .toList());
            for (int probe = 0; probe < 20; probe++) {
                String name = word(random, "ab");
                Optional<String> expected = IntStream.range(0, patterns.size())
                        .filter(i -> name.matches(patterns.get(i).replace("*", ".*")))
                        .mapToObj(i -> "" + i)
                        .findFirst();
                Policy found = list.forHolder(HOLDER, Key.Form.CUT_NAME).apply(Key.named(Key.Form.CUT_NAME, name));
                assertThat(Optional.ofNullable(found).map(Policy::name))
                        .as("%s in %s", name, patterns)
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void anyTextIsAKeyPatternThatCoversItself() {
        Random random = new Random(5);
        for (int round = 0; round < 20_000; round++) {
            KeyPattern pattern = new KeyPattern(word(random, "09-+,* ()aİ\uD83D") + word(random, "99999,*"));
            assertThat(Key.Form.values()).allMatch(form -> pattern.covers(pattern, form));
        }
    }

    private static String word(Random random, String alphabet) {
        return random.ints(1 + random.nextInt(6), 0, alphabet.length())
                .mapToObj(i -> alphabet.substring(i, i + 1))
                .collect(Collectors.joining());
    }
}
