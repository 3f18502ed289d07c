package advisorylock.lock;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.TryLockCall.Argument;
import advisorylock.lock.TryLockCall.Constant;
import advisorylock.lock.TryLockCall.Hash;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TryLockCallTest {
    private static Optional<TryLockCall> postgres(String sql) {
        return TryLockCall.parse(new SqlText(sql, Engine.POSTGRESQL));
    }

    private static Optional<TryLockCall> mysql(String sql) {
        return TryLockCall.parse(new SqlText(sql, Engine.MYSQL));
    }

    static Stream<Arguments> keys() {
        return Stream.of(
                Arguments.of("-9223372036854775808", List.of(new Constant(Long.MIN_VALUE))),
                Arguments.of("'-42'::int8", List.of(new Constant(-42))),
                Arguments.of("('42'::int8)", List.of(new Constant(42))),
                Arguments.of("CAST(42 AS bigint)", List.of(new Constant(42))),
                Arguments.of("1, -2", List.of(new Constant(1), new Constant(-2))),
                Arguments.of("hashtext('it''s, é')::bigint", List.of(new Hash("it's, é", false))),
                Arguments.of("7, hashtext('b'::text)", List.of(new Constant(7), new Hash("b", false))),
                Arguments.of("hashtextextended('b', 0)", List.of(new Hash("b", true))),
                Arguments.of("hashtextextended('b', 1)", List.of()),
                Arguments.of("hashtext('a\\b')", List.of()),
                Arguments.of("$1", List.of()),
                Arguments.of("1, $1", List.of()),
                Arguments.of("40 + 2", List.of()),
                Arguments.of("'jobs'::regclass::oid::int", List.of()),
                Arguments.of("('x' || substr(md5($1::text), 1, 16))::bit(64)::bigint", List.of()));
    }

    @ParameterizedTest
    @MethodSource("keys")
    void keyIsRecoveredOnlyWhereTheStatementSpellsIt(String arguments, List<Argument> expected) {
        assertThat(postgres("SELECT pg_try_advisory_lock(" + arguments + ")").map(TryLockCall::arguments))
                .contains(expected);
    }

    @Test
    void functionGivesTheModeAndScopeAndTheArgumentsGiveTheForm() {
        assertThat(postgres("/* app */ select * from pg_catalog.PG_TRY_ADVISORY_XACT_LOCK_SHARED($1, $2); -- x"))
                .contains(new TryLockCall(Key.Form.PAIR, Mode.SHARED, true, List.of()));
        assertThat(postgres("SELECT pg_try_advisory_lock($1)::int AS \"lockObtained\" LIMIT 1"))
                .contains(new TryLockCall(Key.Form.NUMBER, Mode.EXCLUSIVE, false, List.of()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT pg_advisory_lock(1)",
                "SELECT GET_LOCK('a', 0)",
                "SELECT id FROM jobs WHERE pg_try_advisory_lock(id)",
                "SELECT pg_try_advisory_lock(id) FROM jobs",
                "SELECT pg_try_advisory_lock(1) AND pg_advisory_unlock(1)",
                "SELECT pg_try_advisory_lock(1); SELECT pg_advisory_unlock(1)",
                "SELECT pg_try_advisory_lock(1) WHERE false",
                "SELECT pg_try_advisory_lock(1) LIMIT 0",
                "SELECT mine.pg_try_advisory_lock(1)",
                "SELECT pg_try_advisory_lock(NULL)",
                "SELECT pg_try_advisory_lock(1, hashtext(null::text))",
                "SELECT pg_try_advisory_lock((SELECT id FROM jobs))",
                "SELECT pg_try_advisory_lock()",
                "SELECT pg_try_advisory_lock(1, 2, 3)",
                "SELECT pg_try_advisory_lock('job')",
                "SELECT pg_try_advisory_lock(9223372036854775808)",
                "SELECT pg_try_advisory_lock(1, 2147483648)",
                "SELECT pg_try_advisory_lock(12",
                "SELECT pg_try_advisory_lock(1) AS",
                "SELECT pg_try_advisory_lock(1) /* cut off",
                "SELECT pg_try_advisory_lock(1) -- cut off...",
                "SELECT pg_try_advisory_lock(1)    ..."
            })
    void anythingElseProvesNoRefusal(String sql) {
        assertThat(postgres(sql)).isEmpty();
    }

    @Test
    void mysqlNameComesFromTheStatementButNotFromItsDigest() {
        assertThat(mysql("select get_lock('Job''s', 0.5) AS got # x").flatMap(TryLockCall::name))
                .contains("Job's");
        assertThat(mysql("SELECT GET_LOCK(\"job\",0)").flatMap(TryLockCall::name))
                .contains("job");
        for (String nameless :
                List.of("SELECT `GET_LOCK` (...)", "SELECT GET_LOCK(?, ?)", "SELECT GET_LOCK(CONCAT('a', 'b'), 0)")) {
            assertThat(mysql(nameless))
                    .contains(new TryLockCall(Key.Form.FOLDED_NAME, Mode.EXCLUSIVE, false, List.of()));
        }
        assertThat(mysql("SELECT GET_LOCK(NULL, 0)")).isEmpty();
        assertThat(mysql("SELECT GET_LOCK('a', 0), RELEASE_LOCK('a')")).isEmpty();
    }

    /** At this length, quadratic work would take hours, and recursion would overflow the stack. */
    @ParameterizedTest
    @ValueSource(strings = {"(", "cast(", "/*", "'", "$a", "$a$b", "1e+1", "a.", "a.a(", "\"a", "::", "--", "1,"})
    void longHostileTextIsReadInOnePass(String piece) {
        SqlText text = new SqlText("SELECT pg_try_advisory_lock(" + piece.repeat(100_000), Engine.POSTGRESQL);
        assertThat(TryLockCall.parse(text)).isEmpty();
        assertThat(new SqlText(text.unmasked() + SqlText.CUT_MARK, Engine.POSTGRESQL).toString())
                .startsWith("SELECT");
    }
}
