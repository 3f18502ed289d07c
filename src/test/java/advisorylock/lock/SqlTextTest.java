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
                        "UPDATE t1 SET a = 'it''s', b = $1\n WHERE (\"c1\" > 1.5e-3)",
                        "UPDATE t1 SET a = ?, b = $1 WHERE (\"c1\" > ?)"),
                Arguments.of("SELECT E'a\\n', x'1F', U&'d', 0x1F, 1_000, .5, $a$ $$ $a$", "SELECT ?, ?, ?, ?, ?, ?, ?"),
                Arguments.of("SELECT /* a /* b */ c */ now() -- d\r, 1", "SELECT now() , ?"),
                Arguments.of(
                        "SELECT u.id, name FROM app.users u WHERE größe IN (1, x)",
                        "SELECT u.id, ? FROM app.users u WHERE größe IN (?, ?)"),
                Arguments.of(
                        "INSERT INTO t (a, b) VALUES ('x'::citext, \"y\")",
                        "INSERT INTO t (a, b) VALUES (?::citext, ?)"),
                Arguments.of("CREATE INDEX CONCURRENTLY i ON t (a)", "CREATE INDEX CONCURRENTLY i ON t (a)"),
                Arguments.of("BEGIN; ALTER TABLE t ADD COLUMN c int", "BEGIN; ALTER TABLE t ADD COLUMN c int"),
                Arguments.of("DO $$ BEGIN END $$", "DO ..."),
                Arguments.of("SELECT f(1), 'a', g('cut off...", "SELECT f(?), ? ..."),
                // Where this string ends depends on standard_conforming_strings.
                Arguments.of("SELECT 'a\\', 'b' FROM t", "SELECT ..."),
                Arguments.of("update t set name='O'Brien', pw='SECRET'", "update t set name= ..."),
                Arguments.of("alter role app password \"SECRET\"", "alter role ..."),
                Arguments.of("set app.key = SECRET", "set ..."),
                Arguments.of("SELECT 1; create user SECRET", "SELECT ?; create user ..."));
    }

    @ParameterizedTest
    @MethodSource("statements")
    void literalsAndCommentsGoAndTheRestStays(String sql, String expected) {
        assertThat(masked(sql)).isEqualTo(expected);
    }

    @Test
    void mysqlHasItsOwnQuotesAndComments() {
        assertThat(new SqlText("SELECT `f` (...), \"text\" # note\n FROM `a` . `b` /*+ hint */", Engine.MYSQL))
                .hasToString("SELECT `f` (...), ? FROM `a` . `b`");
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

    private static final List<String> TEMPLATES = List.of(
            "UPDATE t SET name = %s, pw = %s WHERE id = %s",
            "update t set name=%s,pw=%s where id=%s",
            "INSERT INTO t (a, b, c) VALUES (%s, %s, %s)",
            "SELECT %s, crypt(%s, gen_salt(%s))",
            "SELECT * FROM dblink(%s, %s) WHERE a LIKE %s",
            "DELETE FROM t WHERE a BETWEEN %s AND %s OR b IS DISTINCT FROM %s",
            "CALL login(%s, trim(%s FROM %s))",
            "ALTER TABLE t ADD c text DEFAULT %s CHECK (c IN (%s, %s))",
            "SELECT ARRAY[%s, %s] || CASE WHEN a THEN %s END",
            "ALTER ROLE %s PASSWORD %s VALID UNTIL %s",
            "CREATE USER %s IDENTIFIED BY %s; SELECT %s",
            "BEGIN; SET app.key = %s, b = %s, c TO %s",
            "CREATE SUBSCRIPTION %s CONNECTION %s PUBLICATION %s");

    /** One quote is lost, added, escaped or swapped, in a statement whose values hold what looks like SQL. */
    @Test
    void noValueSurvivesOneMistakeInTheQuotes() {
        Random random = new Random(3);
        List<String> noise =
                List.of("", " ", ", ", "=", "(", ")", " from ", " and ", " as ", ";", "--", "/*", "*/", "\n", "#", ".");
        for (int round = 0; round < 30_000; round++) {
            Object[] values = Stream.generate(
                            () -> "'" + some(noise, 2, random) + SECRET + some(noise, 2, random) + "'")
                    .limit(3)
                    .toArray();
            StringBuilder sql = new StringBuilder(some(TEMPLATES, 1, random).formatted(values));
            int quote = sql.indexOf("'", random.nextInt(sql.lastIndexOf("'") + 1));
            if (random.nextBoolean()) {
                sql.replace(quote, quote + 1, some(List.of("", "''", "\\'", "\"", "`", "’", "$$", "' '"), 1, random));
            } else {
                sql.insert(random.nextInt(sql.length() + 1), some(List.of("'", "\"", "`", "\\"), 1, random));
            }
            assertNoSecret(sql.toString());
        }
    }

    /** Each value has any quotes or none on either side, and the statement may be cut off as well. */
    @Test
    void noValueSurvivesWrongOrMissingQuotes() {
        Random random = new Random(4);
        List<String> quotes = List.of("'", "'", "'", "", "", "\"", "\"", "`", "‘", "$$", "\\'", "''");
        List<String> secrets = List.of(SECRET, "O'" + SECRET, "my " + SECRET, SECRET + "==", "a@" + SECRET + ".org");
        for (int round = 0; round < 30_000; round++) {
            Object[] values = Stream.generate(() -> {
                        String opening = some(quotes, 1, random);
                        return opening
                                + some(secrets, 1, random)
                                + (random.nextBoolean() ? opening : some(quotes, 1, random));
                    })
                    .limit(3)
                    .toArray();
            String sql = some(TEMPLATES, 1, random).formatted(values);
            assertNoSecret(sql);
            assertNoSecret(sql.substring(0, random.nextInt(sql.length())) + SqlText.CUT_MARK);
        }
    }

    @Test
    void anyTextGivesOneLineThatMaskingLeavesAlone() {
        Random random = new Random(2);
        List<String> pieces = List.of(
                ("'|\"|`|\\|$|$1|?|-|/|*|#|e|u&|x|1|.|...| | |\n|\0|é|\uD83D|(|)|,|;|=|::|\"a\"|`a`|'a'|/**/| from | set "
                                + "| on | into | as |select | x | in |begin")
                        .split("\\|"));
        for (int round = 0; round < 100_000; round++) {
            String text = some(List.of("", "select ", "update ", "create table "), 1, random)
                    + some(pieces, random.nextInt(10), random);
            for (Engine engine : List.of(Engine.POSTGRESQL, Engine.MYSQL)) {
                String masked = new SqlText(text, engine).toString();
                assertThat(masked).doesNotContain("\n");
                assertThat(new SqlText(masked, engine)).as(text).hasToString(masked);
            }
        }
    }

    private static void assertNoSecret(String sql) {
        for (Engine engine : List.of(Engine.POSTGRESQL, Engine.MYSQL)) {
            String masked = new SqlText(sql, engine).toString();
            assertThat(masked).as(sql).doesNotContain("hun", "ter2");
            assertThat(new SqlText(masked, engine)).as(sql).hasToString(masked);
        }
    }

    private static String some(List<String> choices, int count, Random random) {
        return random.ints(count, 0, choices.size()).mapToObj(choices::get).collect(Collectors.joining());
    }
}
