package advisorylock.source.postgres;

import static advisorylock.harness.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.PgBouncer;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.source.SampleFailure;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Nothing that an administrator or another role can set makes a sample wrong or impossible. */
class ServerDefaultsIT {
    private static final List<String> HOSTILE_DEFAULTS = List.of(
            "search_path = public, pg_catalog",
            "default_transaction_isolation = serializable",
            "default_transaction_deferrable = on",
            "role = nobody",
            "client_encoding = 'LATIN1'",
            "DateStyle = 'German'",
            "TimeZone = 'Asia/Kathmandu'",
            "bytea_output = escape",
            "standard_conforming_strings = off",
            "array_nulls = off",
            "transform_null_equals = on",
            "jit_above_cost = 0",
            "parallel_setup_cost = 0",
            "work_mem = '64kB'",
            "temp_file_limit = 0",
            "enable_hashagg = off",
            "enable_nestloop = off",
            "enable_material = off",
            "plan_cache_mode = force_custom_plan",
            "lock_timeout = 1",
            "exit_on_error = on",
            "client_min_messages = debug5");

    @OnServers(POSTGRESQL)
    void hostileDefaultsAndPlantedFunctionsChangeNothingDirectlyOnAStandbyOrThroughAPooler(Launcher launcher) {
        try (Server primary = launcher.start();
                PgBouncer pooler = new PgBouncer(primary)) {
            primary.execute(
                    "CREATE ROLE nobody",
                    "GRANT nobody TO lock_exporter",
                    "CREATE FUNCTION public.cardinality(bigint[]) RETURNS int LANGUAGE sql AS 'SELECT 0'",
                    "CREATE FUNCTION public.pg_backend_pid() RETURNS int LANGUAGE sql AS 'SELECT 1 / 0'",
                    "CREATE FUNCTION public.set_config(text, text, bool) RETURNS int LANGUAGE sql AS 'SELECT 1 / 0'",
                    "CREATE FUNCTION public.never(text, text) RETURNS bool LANGUAGE sql AS 'SELECT false'",
                    "CREATE OPERATOR public.= (FUNCTION = public.never, LEFTARG = text, RIGHTARG = text)",
                    "CREATE VIEW public.pg_locks AS SELECT * FROM pg_catalog.pg_locks WHERE false");
            HOSTILE_DEFAULTS.forEach(setting -> primary.execute("ALTER ROLE lock_exporter SET " + setting));
            try (Server standby = primary.standby()) {
                for (Server server : List.of(primary, standby)) {
                    server.session("cron").lockRange(1, 3_000).execute("SELECT '\\' AS backslash");
                }
                // A deferrable transaction would wait for this one.
                primary.admin().execute("BEGIN ISOLATION LEVEL SERIALIZABLE", "CREATE TABLE pending ()");

                try (Exporter exporter = Exporter.start(Configs.fast(
                        primary.cluster("direct"),
                        standby.cluster("standby"),
                        Configs.cluster("pooled", pooler.url())))) {
                    Scrape scrape = exporter.afterSamples(3);

                    assertThat(scrape.all("member_problem")).allMatch(problem -> problem.value() == 0);
                    for (String cluster : List.of("direct", "standby", "pooled")) {
                        assertThat(scrape.value("holders", "db_cluster", cluster))
                                .isEqualTo(3_000);
                        assertThat(scrape.value("held_age_lower_bound_seconds", "db_cluster", cluster))
                                .isPositive();
                    }
                }
            }
        }
    }

    @OnServers(POSTGRESQL)
    void checkIsToldOfUnlistedReplicasAndOfHiddenActivity(Launcher launcher) throws Exception {
        try (Server primary = launcher.start();
                Server standby = primary.standby()) {
            Sampler sampler = new Sampler(primary);
            assertThat(Wait.patiently().until(() -> sampler.remarks(1), remarks -> !remarks.isEmpty()))
                    .singleElement()
                    .asString()
                    .contains("has 1 replica,", "add the others to url");
            assertThat(sampler.remarks(2)).isEmpty();
            assertThat(new Sampler(standby).remarks(1)).isEmpty();

            primary.execute("ALTER ROLE lock_exporter SET track_activities = off");
            assertThat(new Sampler(primary).remarks(2))
                    .singleElement()
                    .asString()
                    .contains("track_activities is off");
        }
    }

    @OnServers(POSTGRESQL)
    void poolersOtherClientsSeeNoneOfTheSettingsEvenAfterAFailedSample(Launcher launcher) {
        try (Server server = launcher.shared();
                PgBouncer pooler = new PgBouncer(server, "default_pool_size = 1")) {
            Session other = pooler.session("other");
            String settings = "SELECT string_agg(name || setting, ' ' ORDER BY name) FROM pg_settings";
            String before = other.query(settings);
            Sampler sampler = new Sampler(pooler.session("exporter"));
            sampler.sample();

            Session admin = server.admin().execute("REVOKE SELECT ON pg_locks FROM PUBLIC");
            assertThatThrownBy(sampler::sample).hasMessageContaining("permission denied");
            admin.execute("GRANT SELECT ON pg_locks TO PUBLIC");

            assertThat(other.query(settings)).isEqualTo(before);
            other.lock("1");
            assertThat(sampler.sample().holdCount()).isOne();
            other.unlock("1");
        }
    }

    @OnServers(POSTGRESQL)
    void namesAreReadInAnyEncodingAndARenameShowsWithinAMinute(Launcher launcher) {
        try (Server server = launcher.start()) {
            server.execute("CREATE DATABASE raw ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0");
            Account admin = Account.admin(POSTGRESQL);
            Session holder = server.session("cron").lock("1");
            server.session(admin, "raw", "setup")
                    .execute(
                            "UPDATE pg_database SET datname = E'caf\\xe9' WHERE datname = 'app'",
                            "UPDATE pg_authid SET rolname = E'ren\\xe9' WHERE rolname = 'app'",
                            "BEGIN",
                            "SELECT pg_advisory_xact_lock(2)",
                            "PREPARE TRANSACTION E'd\\xe9j\\xe0'");
            Sampler sampler = new Sampler(server.session(Account.MONITOR, "raw", "exporter"));

            for (Sample sample : List.of(sampler.sample(), new Sampler(server).sample())) {
                assertThat(Sampler.locksOf(holder, sample).session().identity())
                        .extracting("database", "user")
                        .containsExactly("café", "rené");
                assertThat(sample.held())
                        .filteredOn(locks -> locks.session().isPrepared())
                        .extracting(locks -> locks.session().preparedName().unmasked())
                        .containsExactly("déjà");
            }

            Session leader = server.session(admin, "template1", "leader").lock("3");
            sampler.sample();
            leader.terminate();
            server.execute("ALTER DATABASE template1 RENAME TO swapped");
            leader = server.session(admin, "swapped", "leader").lock("3");
            sampler.clockOffsetNanos = TimeUnit.SECONDS.toNanos(31);
            assertThat(Sampler.locksOf(leader, sampler.sample())
                            .session()
                            .identity()
                            .database())
                    .isEqualTo("swapped");
        }
    }

    /** Emulates a distributed database, whose locks belong to no backend of the server that lists them. */
    @OnServers(POSTGRESQL)
    void locksWithoutALocalOwnerMakeTheServerUnsupported(Launcher launcher) {
        try (Server server = launcher.start("allow_system_table_mods=on")) {
            server.session("cron").lock("1");
            String original = server.query("SELECT pg_get_viewdef('pg_locks')");
            for (String pid : List.of(
                    "NULL::int",
                    "CASE WHEN locktype = 'advisory' THEN NULL ELSE pid END",
                    "CASE WHEN locktype = 'advisory' THEN 1 ELSE pid END")) {
                server.execute("CREATE OR REPLACE VIEW pg_catalog.pg_locks AS "
                        + original.replaceFirst("(l\\.)?pid,", pid + " AS pid,"));

                assertThatThrownBy(new Sampler(server)::sample)
                        .cause()
                        .isInstanceOfSatisfying(
                                SampleFailure.class,
                                failure -> assertThat(failure.problems())
                                        .extracting(Problem::reason)
                                        .containsExactly(Problem.Reason.UNSUPPORTED));
            }
        }
    }
}
