package advisorylock.rule;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogueTest {
    private static final Catalogue CATALOGUE =
            new Catalogue(Policy.unnamed(Duration.ofHours(1), Duration.ofMinutes(5), Policy.Severity.WARNING));

    private static String name(String database, Key key) {
        Policy policy = CATALOGUE
                .forHolder(new Identity(database, "", "", ""), key.form())
                .apply(key);
        return policy == null ? "unnamed" : policy.name();
    }

    @ParameterizedTest
    @CsvSource({
        "flyway, app, 77433833903597",
        "flyway, app, 77429560795513",
        "unnamed, app, 77433855762809",
        "rails_migrate, app, 6939591962871035475",
        "unnamed, shop, 6939591962871035475",
        "sqlx_migrate, app, 3469795979745788610",
        "golang_migrate, app, 1787120056",
        "golang_migrate, registry, 3646281827",
        "grafana_migrate, grafana, 4004004031",
        "pg_boss, app, -9218828629118414586",
        "pg_boss, app, 1833481419648122560",
        "pg_boss, bossq, -940532548764694193",
        "pg_boss, bossq, 4616189209341903390",
        "pg_partman_data, app, 1241771347",
        "kysely_migrate, app, 3853314791062309107",
        "pgroll, app, 12388221127840347",
        "otf, app, 179366396344335597",
        "otf, app, 179366396344335602",
        "prisma_migrate, app, 72707369",
        "node_pg_migrate, app, 7241865325823964",
        "electric, app, -1768572819",
        "supabase_auth_index, app, -810842502",
        "pg_partman, app, -988976779",
        "pg_partman, app, -1853951700",
        "pg_partman, app, -264774437",
        "pg_partman, app, 487439991",
        "pg_partman, app, -2081281770",
        "pg_partman, app, -796481577",
        "pg_partman_data, app, -1869749899"
    })
    void postgresNumbers(String name, String database, long key) {
        assertThat(name(database, Key.number(key))).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource({
        "liquibase, -1497367772, -977423767",
        "liquibase, -755096828, 1",
        "pg_repack, 16185446, -2147467264",
        "pg_partman_data, 1734705784, 5",
        "pg_partman_data, 2070001301, 5"
    })
    void postgresPairs(String name, int first, int second) {
        assertThat(name("app", Key.pair(first, second))).isEqualTo(name);
    }

    @Test
    void timescaleHasAKeySpaceOfItsOwn() {
        assertThat(name("app", new Key(Key.Form.EXTENSION, 1000L << 32, "29749")))
                .isEqualTo("timescaledb_job");
    }

    @ParameterizedTest
    @CsvSource({
        "flyway, Flyway--320650056",
        "liquibase, APP.DATABASECHANGELOGLOCK",
        "rails_migrate, 6939591962871035475",
        "sqlx_migrate, 3027310f4fd382c2",
        "ecto_migrate, ecto_MyApp.Repo",
        "sqitch, sqitch working on app",
        "airflow_migrate, airflow_MIGRATIONS",
        "kysely_migrate, ea586330-2c93-47c8-908d-981d9d270f9d",
        "gh_ost_cut_over, gh-ost.17.lock",
        "gh_ost, gh-ost::app.orders",
        "unnamed, 72707369",
        "unnamed, 0",
        "unnamed, 2053462845",
        "unnamed, ffffffffffffffff"
    })
    void mysqlAndMariadbNames(String name, String key) {
        assertThat(name("", Key.named(Key.Form.FOLDED_NAME, key.toLowerCase(Locale.ROOT))))
                .isEqualTo(name);
        assertThat(name("", Key.named(Key.Form.CUT_NAME, key))).isEqualTo(name);
    }

    @Test
    void goodJobsProcessLockIsKnownByItsApplication() {
        assertThat(CATALOGUE
                        .forHolder(new Identity("app", "u", "GoodJob::Notifier", ""), Key.Form.NUMBER)
                        .apply(Key.number(-7)))
                .extracting(Policy::name, Policy::kind)
                .containsExactly("good_job_process", Policy.Kind.LEADER);
    }

    @Test
    void noSmallKeyIsNamed() {
        for (int key = -100; key < 20_000; key++) {
            assertThat(Stream.of(Key.number(key), Key.pair(key, key), Key.named(Key.Form.CUT_NAME, "" + key))
                            .map(small -> name("", small)))
                    .containsOnly("unnamed");
        }
    }

    @Test
    void theManualListsEveryName() throws IOException {
        assertThat(Files.readString(Path.of("docs/locks.md")))
                .contains(
                        CATALOGUE.names().stream().map(name -> "`" + name + "`").toList());
    }
}
