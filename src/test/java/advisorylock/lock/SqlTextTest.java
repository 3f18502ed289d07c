package advisorylock.lock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SqlTextTest {
    private static final String SECRET = "hunter2";

    private static String masked(String sql) {
        return new SqlText(sql, Engine.POSTGRESQL).toString();
    }

    static Stream<Arguments> statements() {
        return Stream.of(
                Arguments.of("SELECT pg_advisory_lock(42, -7)", "SELECT pg_advisory_lock(?, -?)"),
                Arguments.of(
                        "UPDATE t1 SET a = 'it''s', b = $1\n WHERE \"c'1\" > 1.5e-3",
                        "UPDATE t1 SET a = ?, b = $1 WHERE \"c'1\" > ?"),
                Arguments.of("SELECT E'a\\'b', x'1F', U&'d', 0x1F, 1_000, .5", "SELECT ?, ?, ?, ?, ?, ?"),
                Arguments.of("DO $body$ SELECT $$ 'x $body$; SELECT a$b", "DO ?; SELECT a$b"),
                Arguments.of("SELECT /* a /* 'b */ c */ now() -- it's\r, d", "SELECT now() , d"),
                Arguments.of("SELECT 'cut off", "SELECT ?"),
                Arguments.of("SELECT date'2020-01-01', größe", "SELECT date?, größe"),
                // Where this string ends depends on standard_conforming_strings.
                Arguments.of("SELECT 'a\\', 'b' FROM t", "SELECT ?"));
    }

    @ParameterizedTest
    @MethodSource("statements")
    void literalsAndCommentsGoAndTheRestStays(String sql, String expected) {
        assertThat(masked(sql)).isEqualTo(expected);
    }

    @Test
    void mysqlHasItsOwnQuotesAndComments() {
        assertThat(new SqlText("SELECT `a'b`, \"text\" # note\n, 1--2 /*+ hint */", Engine.MYSQL))
                .hasToString("SELECT `a'b`, ? , ?--?");
    }

    @Test
    void noLiteralSurvivesWhereverTheStatementIsCut() {
        Random random = new Random(1);
        List<String> noise = List.of("'", "\"", "\\", "$$", "$a$", "--", "/*", "*/", " ", "\n", "é", "`", "#", SECRET);
        for (int round = 0; round < 3_000; round++) {
            boolean conformingStrings = random.nextBoolean();
            StringBuilder sql = new StringBuilder("SELECT");
            for (int token = 0; token < 5; token++) {
                String body =
                        random.ints(4, 0, noise.size()).mapToObj(noise::get).collect(Collectors.joining()) + SECRET;
                String escaped = body.replace("\\", "\\\\").replace("'", random.nextBoolean() ? "\\'" : "''");
                sql.append(random.nextBoolean() ? " f(" : ",")
                        .append(
                                switch (random.nextInt(7)) {
                                    case 0 -> "'" + (conformingStrings ? body.replace("'", "''") : escaped) + "'";
                                    case 1 -> "E'" + escaped + "'";
                                    case 2 -> "$q$" + body + "$q$";
                                    case 3 -> "/* " + body.replace("*", "") + " /* " + SECRET + " */ " + SECRET + " */";
                                    case 4 -> "-- " + body.replace("\n", "") + "\n";
                                    case 5 -> "\"it's $$ --\"";
                                    default -> "77777";
                                });
            }
            String cut = sql.substring(0, random.nextInt(sql.length() + 1));
            assertThat(masked(cut)).as(cut).doesNotContain("hun", "ter2", "7");
        }
    }

    @Test
    void anyTextGivesAResultOnOneLine() {
        Random random = new Random(2);
        String alphabet = "'\"`\\$-/*#eEuU&x1. \n\r\0é\uD83D";
        for (int round = 0; round < 20_000; round++) {
            String text = random.ints(random.nextInt(12), 0, alphabet.length())
                    .mapToObj(i -> alphabet.substring(i, i + 1))
                    .collect(Collectors.joining());
            for (Engine engine : Engine.values()) {
                assertThat(Text.printable(new SqlText(text, engine).toString())).doesNotContain("\n");
            }
        }
    }
}
