package advisorylock.scenario;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.nextSeconds;
import static advisorylock.scenario.Watch.throughout;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;

/** The forms that a lock takes on MySQL and MariaDB. */
class MysqlLocksIT {
    @Scenario(MYSQL)
    void lockingServiceKeysCarryTheirNamespaceAndMode(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            server.admin()
                    .execute(
                            "CREATE FUNCTION service_get_read_locks RETURNS INT SONAME 'locking_service.so'",
                            "CREATE FUNCTION service_get_write_locks RETURNS INT SONAME 'locking_service.so'");
            String read = "SELECT service_get_read_locks('billing', 'Report', 0)";
            server.session("twice").execute(read, read);
            server.session("once").execute(read, "SELECT service_get_write_locks('shop', 'Report', 0)");
            server.session("writer").blockOn("SELECT service_get_write_locks('billing', 'Report', 600)");

            Scrape scrape = exporter.afterSamples(2);

            assertThat(scrape.value("holders")).isEqualTo(3);
            assertThat(scrape.all("key_held_age_seconds", "key", "billing/Report", "mode", "shared"))
                    .hasSize(2);
            assertThat(scrape.all("key_held_age_seconds", "key", "shop/Report", "mode", "exclusive"))
                    .hasSize(1);
            assertThat(scrape.value("key_waiters", "key", "billing/Report")).isOne();
        }
    }

    @Scenario({MYSQL, MARIADB})
    void takingAHeldNameAgainKeepsItsAgeAndNamesThatOnlyCollateAlikeStayApart(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server)) {
            Session holder = server.session("billing");
            Truth truth = Truth.of(() -> holder.lock("e"));
            awaitAbove(exporter, 1, "held_age_seconds");
            holder.lock("e").lock("é").lock("e ");
            server.session("deploy").waitFor("é");

            Scrape scrape = exporter.afterSamples(2);

            truth.assertProven(scrape, "unnamed");
            assertThat(scrape.value("holders")).isEqualTo(3);
            assertThat(scrape.all("key_waiters"))
                    .extracting(series -> series.label("key") + "=" + series.value())
                    .containsExactlyInAnyOrder("e=0.0", "é=1.0", "e =0.0");
            assertThat(scrape.all("key_held_age_seconds"))
                    .allMatch(series -> series.has(
                            "database", "", "session", "" + holder.id(), "user", "app", "application", "billing"));
        }
    }

    @Scenario({MYSQL, MARIADB})
    void scansOfASpinningNameNeverShowMoreThanCanBeTrue(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "locks = [{ name = spinning, key = spinning }]")) {
            server.session("steady").lockRange(1_000, 300);
            exporter.afterSamples(1);
            for (int i = 0; i < 6; i++) {
                Session spinner = server.session("spinner");
                spinner.repeat(() -> spinner.execute("DO GET_LOCK('spinning', 600), RELEASE_LOCK('spinning')"));
            }

            throughout(exporter, nextSeconds(3), scrape -> {
                assertThat(scrape.value("holders", "lock", "unnamed")).isEqualTo(300);
                assertThat(scrape.value("holders", "lock", "spinning")).isLessThanOrEqualTo(1);
                assertThat(scrape.value("waiters", "lock", "spinning")).isLessThanOrEqualTo(6);
                assertThat(scrape.problems()).isEmpty();
            });
        }
    }

    @Scenario({MYSQL, MARIADB})
    void settingsThatOnlyHideDetailLoseNoLockAndInventNoAge(Launcher launcher) {
        try (Server server = launcher.start()) {
            Session holder = server.session("billing").lock("a").lock("b").lock("c");
            server.execute(
                    "SET GLOBAL sql_select_limit = 1",
                    "UPDATE performance_schema.setup_objects SET enabled = 'NO'",
                    "UPDATE performance_schema.threads SET instrumented = 'NO' WHERE processlist_id = " + holder.id());
            holder.execute("DO RELEASE_ALL_LOCKS()");
            Truth.letPass(2);
            // The server still shows the first acquisition as this session's latest statement.
            Truth truth = Truth.of(() -> holder.lock("a").lock("b").lock("c"));

            try (Exporter exporter = watch(server)) {
                Scrape scrape = exporter.scrape();
                assertThat(scrape.value("holders")).isEqualTo(3);
                truth.assertNotExaggerated(scrape, "unnamed");
            }
        }
    }

    @Scenario({MYSQL, MARIADB})
    void noDefaultThatADbaCanSetBlindsTheExporterOrLeavesItHoldingALock(Launcher launcher) {
        boolean mariadb = launcher.engine() == MARIADB;
        try (Server server = launcher.start()) {
            // Nothing then says that this is MariaDB. The tests' own sessions could not log in to version 10 like that.
            if (mariadb && !server.version().startsWith("10.")) {
                server.restart("version=8.0.30");
            }
            Session holder = server.session("billing");
            Truth truth = Truth.of(() -> holder.lock("né").lockRange(1_000, 500));
            server.execute(
                    "SET GLOBAL autocommit = 0, GLOBAL completion_type = 'CHAIN', GLOBAL sql_select_limit = 0",
                    "SET GLOBAL max_join_size = 1, GLOBAL group_concat_max_len = 4, GLOBAL wait_timeout = 1",
                    "SET GLOBAL lock_wait_timeout = 1, GLOBAL sql_buffer_result = 1, GLOBAL time_zone = '+09:00'",
                    "SET GLOBAL sql_mode = '%s'"
                            .formatted(mariadb ? "ORACLE,EMPTY_STRING_IS_NULL" : "ANSI,PAD_CHAR_TO_FULL_LENGTH"),
                    "SET GLOBAL init_connect = 'SET NAMES latin1; SET timestamp = 1000000000; START TRANSACTION'");

            try (Exporter exporter = watch(server, "locks = [{ name = accented, key = \"né\" }]")) {
                Scrape scrape = exporter.afterSamples(5);
                assertThat(scrape.problems()).isEmpty();
                assertThat(scrape.value("holders", "lock", "unnamed")).isEqualTo(500);
                truth.assertProven(scrape, "accented");
                assertThat(scrape.all("member_info"))
                        .singleElement()
                        .matches(info -> info.has("engine", server.engine().id()));

                // This would wait for a lock that the exporter kept between its samples.
                server.execute("SET lock_wait_timeout = 30", "TRUNCATE performance_schema.events_statements_history");
                server.execute(
                        "UPDATE performance_schema.setup_instruments SET enabled = 'NO' WHERE name LIKE '%/mdl'");

                Scrape blind = exporter.afterSamples(1);
                assertThat(blind.value("member_up")).isZero();
                assertThat(blind.problems()).containsExactly("instrumentation");
            }
        }
    }
}
