package advisorylock.rule;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.FakeMember;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RulesTest {
    private static final Identity HOLDER = new Identity("app", "alice", "Que Locker: 7", "");

    private static String name(String configuration, Identity holder, Key key) {
        return FakeMember.settings(configuration)
                .clusters()
                .get(0)
                .rules()
                .forHolder(holder, key.form())
                .apply(key)
                .name();
    }

    static Stream<Arguments> keys() {
        return Stream.of(
                Arguments.of("billing_daily_usage", Key.number(1591364940), true),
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
        Rules rules = FakeMember.settings("locks = [{ name = flyway, key = 5, max-hold = 2h }]")
                .clusters()
                .get(0)
                .rules();
        assertThat(rules.forHolder(HOLDER, Key.Form.NUMBER)
                        .apply(Key.number(77433833903597L))
                        .maxHold())
                .isEqualTo(Duration.ofHours(2));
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
