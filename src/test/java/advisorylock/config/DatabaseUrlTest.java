package advisorylock.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.lock.Engine;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseUrlTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://db                              | POSTGRESQL | [db:5432]              | ''
            ' JDBC:PostgreSQL://A:1, b/my%20db '       | POSTGRESQL | [a:1, b:5432]          | my db
            postgresql://[::1],[fd00::2]:6432/x?       | POSTGRESQL | [[::1]:5432, [fd00::2]:6432] | x
            jdbc:mysql://db/shop?characterEncoding=utf8 | MYSQL     | [db:3306]              | shop
            mariadb://db_1.example.com:3307/           | MARIADB    | [db_1.example.com:3307] | ''
            """)
    void everyFormNamesItsMembers(String text, Engine engine, String hosts, String database) {
        DatabaseUrl url = DatabaseUrl.parse(text);
        assertThat(List.of(url.engine(), url.hosts().toString(), url.database()))
                .containsExactly(engine, hosts, database);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://me:p%40%3A%2F%23%25+@db           | me    | p@:/#%+
            postgres://me:p@ss:w/o#r?d%@db/x?ssl=true    | me    | p@ss:w/o#r?d%
            postgres://db/x?user=me@az&password=a@b      | me@az | a@b
            mysql://me%40az:x@db?sslMode=VERIFY_IDENTITY | me@az | x
            """)
    void passwordsMayBeEncodedOrRaw(String text, String user, String password) {
        DatabaseUrl url = DatabaseUrl.parse(text);
        assertThat(url.parameters()).containsEntry("user", user).containsEntry("password", password);
        assertThat(url.hosts().get(0).host()).isEqualTo("db");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            host=db user=me                                    | starts with postgresql://
            postgres://me@/db                                  | Unix sockets
            postgres://db:99999                                | port from 1 to 65535
            postgres://a,A                                     | repeats
            mysql://(host=h,allowLoadLocalInfile=true)/        | host 1 is not
            postgres://db?password=x&socketFactory=Evil        | socketFactory is not supported
            mysql://db?madeUp=1                                | madeUp is not supported
            postgres://db?sslmode=yes                          | sslmode must be
            postgres://me@db?user=you                          | user is given twice
            """)
    void whatCannotBeUsedIsRefusedWithItsCause(String text, String cause) {
        assertThatThrownBy(() -> DatabaseUrl.parse(text))
                .isInstanceOf(BadValue.class)
                .hasMessageContaining(cause);
    }

    @Test
    void anEncodedPasswordAlwaysArrivesAndARawOneNeverShows() {
        Random random = new Random(7);
        List<String> pieces =
                List.of("@", ":", "/", "#", "%", "?", "&", "=", ",", "[", "]", " ", "+", "é", "1", "zq", "zq");
        for (int round = 0; round < 20_000; round++) {
            String password = "zq"
                    + random.ints(5, 0, pieces.size()).mapToObj(pieces::get).collect(Collectors.joining()) + "zq";
            String encoded = java.net.URLEncoder.encode(password, UTF_8).replace("+", "%20");
            assertThat(DatabaseUrl.parse("mysql://me:" + encoded + "@db/x").parameter("password"))
                    .hasValue(password);
            for (String raw : List.of(
                    "mysql://me:" + password + "@db/x",
                    "mysql://db/x?password=" + password,
                    "mysql://me:" + password + "@db/x?odd=1")) {
                String shown;
                try {
                    DatabaseUrl url = DatabaseUrl.parse(raw);
                    shown = url + url.database();
                } catch (BadValue refusal) {
                    shown = refusal.getMessage();
                }
                assertThat(shown).as(raw).doesNotContain("zq");
            }
        }
    }
}
