package advisorylock.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.config.ConnectionParameters.Parameter;
import advisorylock.config.Endpoint.TlsMode;
import advisorylock.lock.Engine;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionStringTest {
    private static ConnectionString parse(String text) {
        return ConnectionString.parse(text, "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://db                                  | POSTGRESQL | [db:5432]                    | ''
            ' JDBC:PostgreSQL://A:1, b/my%20db '           | POSTGRESQL | [a:1, b:5432]                | my db
            postgresql://[::1],[fd00::2]:6432/x?           | POSTGRESQL | [[::1]:5432, [fd00::2]:6432] | x
            jdbc:mysql://db/shop?characterEncoding=utf8    | MYSQL      | [db:3306]                    | shop
            mariadb://db_1.example.com:3307/               | MARIADB    | [db_1.example.com:3307]      | ''
            mysql2://db/d?encoding=utf8&reconnect=true&pool=5 | MYSQL   | [db:3306]                    | d
            trilogy://db/d                                 | MYSQL      | [db:3306]                    | d
            postgresql+psycopg2://db/d                     | POSTGRESQL | [db:5432]                    | d
            mysql+pymysql://db/d?charset=utf8mb4           | MYSQL      | [db:3306]                    | d
            jdbc:aws-wrapper:postgresql://db:1/d           | POSTGRESQL | [db:1]                       | d
            postgresql:///d?host=db&port=1                 | POSTGRESQL | [db:1]                       | d
            host=h port=5433 user=u dbname=d               | POSTGRESQL | [h:5433]                     | d
            host = a,::1 port=1,2                          | POSTGRESQL | [a:1, [::1]:2]               | ''
            u:p@(h:3307)/                                  | MYSQL      | [h:3307]                     | ''
            u:p@tcp(h)/d?parseTime=true                    | MYSQL      | [h:3306]                     | d
            tcp([::1]:1)/                                  | MYSQL      | [[::1]:1]                    | ''
            mysql://u:p@tcp(h:3306)/d                      | MYSQL      | [h:3306]                     | d
            postgres://db/d?schema=public&pgbouncer=true&supa=base-pooler.x&connection_limit=1&pool_timeout=0 | POSTGRESQL | [db:5432] | d
            jdbc:postgresql://db/d?currentSchema=a,b&prepareThreshold=0&keepalives=1&target_session_attrs=read-write&gssencmode=disable | POSTGRESQL | [db:5432] | d
            jdbc:mysql://db/d?rewriteBatchedStatements=true | MYSQL     | [db:3306]                    | d
            """)
    void everyFormNamesItsMembers(String text, Engine engine, String hosts, String database) {
        ConnectionString url = parse(text);
        assertThat(List.of(
                        url.engine(),
                        url.hosts().toString(),
                        url.get(Parameter.DATABASE).orElse("")))
                .containsExactly(engine, hosts, database);
        assertThat(url.tlsMode()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            postgres://me:p%40%3A%2F%23%25+@db           | me    | p@:/#%+
            postgres://me:p@ss:w/o#r?d%@db/x?ssl=true    | me    | p@ss:w/o#r?d%
            postgres://db/x?user=me@az&password=a@b      | me@az | a@b
            mysql://me%40az:x@db?sslMode=VERIFY_IDENTITY | me@az | x
            host=db user=me password='p w\\' %41'        | me    | p w' %41
            password=a@(b)/ user=me host=db              | me    | a@(b)/
            me:p%41@/:=?x@tcp(db:3306)/                  | me    | p%41@/:=?x
            """)
    void passwordsMayBeEncodedOrRaw(String text, String user, String password) {
        ConnectionString url = parse(text);
        assertThat(url.parameters()).containsEntry(Parameter.USER, user).containsEntry(Parameter.PASSWORD, password);
        assertThat(url.hosts().get(0).host()).isEqualTo("db");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            useSSL=false                                         | DISABLE
            tls=preferred                                        | PREFER
            tls=skip-verify                                      | REQUIRE
            tls=true                                             | VERIFY_FULL
            sslmode=no-verify                                    | REQUIRE
            requireSSL=true                                      | VERIFY_FULL
            requireSSL=true&sslMode=PREFERRED                    | REQUIRE
            useSSL=true&verifyServerCertificate=false            | REQUIRE
            useSSL=true&requireSSL=false&verifyServerCertificate=true | VERIFY_CA
            sslmode=require&sslaccept=strict                     | VERIFY_FULL
            sslaccept=accept_invalid_certs                       | REQUIRE
            ssl={"rejectUnauthorized":true}                      | VERIFY_FULL
            ssl=%7B%22rejectUnauthorized%22:%20false%7D          | REQUIRE
            sslnegotiation=direct                                | VERIFY_FULL
            sslnegotiation=direct&sslmode=require                | REQUIRE
            sslmode=disable&ssl=true                             | VERIFY_FULL
            sslmode=verify-ca&sslmode=disable                    | VERIFY_CA
            sslmode=prefer&sslrootcert=system                    | VERIFY_FULL
            """)
    void tlsIsNeverWeakerThanAnyParameterAsks(String query, TlsMode mode) {
        assertThat(parse("mysql://db?" + query).tlsMode()).hasValue(mode);
        assertThat(parse("u@tcp(db)/?" + query).tlsMode()).hasValue(mode);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            db.example.com:5432                                | starts with postgresql://
            "postgres://db"                                    | remove the quotes
            'postgres://db'                                    | remove the quotes
            postgres://me@/db                                  | Unix sockets
            postgres://me@%2Frun%2Fpostgresql/db               | Unix sockets
            postgres:///db?host=/cloudsql/a:b:c                | Unix sockets
            user=me host=/var/run/postgresql                   | Unix sockets
            me@unix(/run/mysqld/mysqld.sock)/                  | Unix sockets
            postgres://db:99999                                | port from 1 to 65535
            postgres://a,A                                     | repeats
            postgres://a?host=b                                | host is given twice
            host=a,b,c port=1,2                                | one for each host
            host=db password='a                                | single quotes
            mysql://(host=h,allowLoadLocalInfile=true)/        | runs into another
            postgres://db?schema=a?sslmode=verify-full         | runs into another
            postgres://db?password=x&socketFactory=Evil        | socketFactory is not supported
            host=db passfile=/etc/passwd                       | passfile is not supported
            u@tcp(db)/?allowAllFiles=true                      | allowAllFiles is not supported
            mysql://db?madeUp=1                                | madeUp is not supported
            postgres://db?sslmode=yes                          | sslmode must be
            postgres://db?gssencmode=require                   | gssencmode must be
            mysql://db?ssl={"ca":"x"}                          | ssl must be
            u@tcp(db)/?tls=custom                              | tls must be
            postgres://me@db?user=you                          | user is given twice
            """)
    void whatCannotBeUsedIsRefusedWithItsCause(String text, String cause) {
        assertThatThrownBy(() -> parse(text)).isInstanceOf(BadValue.class).hasMessageContaining(cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://u:hunter@a:5432/postgres,postgresql://u:other@b:5432/postgres",
                "postgresql://u:hunter@a/?sslmode=disable, postgres://u:other@b/?sslmode=disable",
                "postgresql://u:hunter@a mysql://u:other@b",
                "postgresql://u:hunter@a\nu:other@b",
                "postgresql://u:hunter@a:5432/postgres,u:other@b:5432/postgres",
                "postgresql://u:hunter@a,u@b",
                "u:hunter@tcp(a:3306)/,u:other@tcp(b:3306)/",
                "host=a password=hunter,host=b",
                "host=a password=hunter,postgres://b"
            })
    void twoStringsInOneAreRefusedSoThatNoPasswordGoesToTheWrongServer(String text) {
        assertThatThrownBy(() -> parse(text))
                .hasMessageContainingAll("several connection strings", "list the hosts in one URL")
                .hasMessageNotContaining("hunter");
    }

    @Test
    void allErrorsOfAStringComeAtOnce() {
        assertThatThrownBy(() -> parse("postgres://db:0?one=1&sslmode=x&socketFactory=y"))
                .isInstanceOfSatisfying(
                        BadValue.class, e -> assertThat(e.messages()).hasSize(4));
    }

    @Test
    void theManualListsEveryParameterThatIsTaken() throws IOException {
        String manual = ValueParsers.normalized(Files.readString(Path.of("docs/configuration.md")));
        for (Parameter parameter : Parameter.values()) {
            if (parameter != Parameter.REFUSED) {
                assertThat(parameter.names()).allMatch(name -> manual.contains("`" + ValueParsers.normalized(name)));
            }
        }
    }

    @Test
    void anEncodedPasswordAlwaysArrivesAndARawOneNeverShows() {
        Random random = new Random(7);
        List<String> pieces = List.of(
                "@", ":", "/", "#", "%", "?", "&", "=", ",", "[", "]", "(", ")", "'", "\\", " ", "+", "é", "1", "zq",
                "zq");
        for (int round = 0; round < 10_000; round++) {
            String password = "zq"
                    + random.ints(5, 0, pieces.size()).mapToObj(pieces::get).collect(Collectors.joining()) + "zq";
            String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");
            String quoted = "'" + password.replace("\\", "\\\\").replace("'", "\\'") + "'";
            assertThat(parse("mysql://me:" + encoded + "@db/x").get(Parameter.PASSWORD))
                    .hasValue(password);
            assertThat(parse("password=" + quoted + " host=db").get(Parameter.PASSWORD))
                    .hasValue(password);
            for (String raw : List.of(
                    "mysql://me:" + password + "@db/x",
                    "mysql://db/x?password=" + password,
                    "mysql://me:" + password + "@db/x?odd=1",
                    "me:" + password + "@tcp(db)/x",
                    "host=db password=" + password)) {
                String shown;
                try {
                    ConnectionString url = parse(raw);
                    shown = url + url.get(Parameter.DATABASE).orElse("");
                } catch (BadValue refusal) {
                    shown = refusal.getMessage();
                }
                assertThat(shown).as(raw).doesNotContain("zq");
            }
        }
    }
}
