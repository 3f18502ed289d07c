package advisorylock.scenario;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.awaitDiagnosis;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import advisorylock.harness.Account;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import java.util.List;

/** The forms that an advisory lock takes. */
class PostgresLocksIT {
    @Scenario(POSTGRESQL)
    void keysReadAsTheApplicationWroteThemInEachDatabase(Launcher launcher) {
        List<String> keys = List.of(
                "1", "0,1", "-1", "-1,-1", "-9223372036854775808", "9223372036854775807", "-2147483648,2147483647");
        try (Server server = launcher.shared();
                Exporter exporter = watch(server)) {
            Session holder = server.session("billing");
            keys.forEach(holder::lock);
            holder.lock("1");
            server.session(Account.APP, "postgres", "other").lock("1");
            server.session("deploy").waitFor("0,1");

            Scrape scrape = exporter.afterSamples(2);

            assertThat(scrape.value("holders")).isEqualTo(keys.size() + 1);
            assertThat(scrape.all("key_held_age_seconds", "database", "app"))
                    .allMatch(series -> series.has(
                            "mode", "exclusive", "session", "" + holder.id(), "user", "app", "application", "billing"))
                    .extracting(series -> series.label("key"))
                    .containsExactlyInAnyOrderElementsOf(keys);
            assertThat(scrape.one("key_held_age_seconds", "database", "postgres")
                            .label("key"))
                    .isEqualTo("1");
            assertThat(scrape.value("key_waiters", "key", "0,1")).isOne();
            assertZero(scrape.where("key", "1"), "key_waiters");
        }
    }

    @Scenario(POSTGRESQL)
    void secretInAFailedStatementIsShownNowhere(Launcher launcher) {
        List<String> statements = List.of(
                "update t set name='O'Brien', pw='SECRET' -- '",
                "update t set pw=\"SECRET\"",
                "alter role app password \"SECRET\"",
                "set app.key = SECRET");
        try (Server server = launcher.shared()) {
            for (String statement : statements) {
                Session holder = server.session("cron").lock("" + statements.indexOf(statement));
                Throwable unused = catchThrowable(() -> holder.execute(statement));
                assertThat(server.query("SELECT query FROM pg_stat_activity WHERE pid = " + holder.id()))
                        .contains("SECRET");
            }
            try (Exporter exporter = watch(server, "unnamed.max-hold = 1s")) {
                Wait.patiently().until(() -> exporter.logLines("statement=").size() >= statements.size());

                assertThat(List.of(
                                exporter.log(),
                                exporter.api("").toString(),
                                exporter.command().run("locks", "--direct").output()))
                        .allSatisfy(output -> assertThat(output)
                                .contains("update t set name= ...", "update t set pw=?", "alter role ...", "set ...")
                                .doesNotContain("SECRET"));
            }
        }
    }

    @Scenario(POSTGRESQL)
    void upgraderIsBothASharedHolderAndAWaiter(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server)) {
            String share = "SELECT pg_advisory_lock_shared(7)";
            Session reader = server.session("reader").execute(share);
            Session upgrader = server.session("upgrader").execute(share).waitFor("7");
            server.session("latecomer").blockOn(share);

            Scrape queued = exporter.afterSamples(2);
            assertThat(queued.value("holders")).isEqualTo(2);
            assertThat(queued.value("waiters")).isEqualTo(2);
            assertThat(queued.value("key_waiters")).isEqualTo(2);
            assertThat(queued.all("key_held_age_seconds", "mode", "shared")).hasSize(2);

            reader.terminate();
            Scrape upgraded = exporter.afterSamples(2);
            assertThat(upgraded.value("waiters")).isOne();
            assertThat(upgraded.all("key_held_age_seconds", "session", "" + upgrader.id()))
                    .extracting(series -> series.label("mode"))
                    .containsExactlyInAnyOrder("shared", "exclusive");
        }
    }

    @Scenario(POSTGRESQL)
    void parallelWorkersLockCountsAsItsLeaders(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            Session leader = server.session("report")
                    .execute(
                            "CREATE TABLE items AS SELECT generate_series(1, 10000) AS id",
                            """
                    CREATE FUNCTION mislabelled(id int) RETURNS boolean PARALLEL SAFE LANGUAGE plpgsql
                    AS $$ BEGIN PERFORM pg_advisory_lock(5), pg_sleep(600); RETURN true; END $$""",
                            "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0");
            leader.inBackground(() -> leader.execute("SELECT count(*) FROM items WHERE mislabelled(id)"));
            Wait.patiently()
                    .until(() -> server.query(
                                    "SELECT count(*) > 1 FROM pg_locks WHERE locktype = 'advisory' AND granted")
                            .equals("t"));

            Scrape scrape = exporter.afterSamples(2);

            assertThat(scrape.value("holders")).isOne();
            assertThat(scrape.one("key_held_age_seconds").label("session")).isEqualTo("" + leader.id());
        }
    }

    @Scenario(POSTGRESQL)
    void roleWithoutReadAllStatsStillCountsAndAgesAndSaysWhatItLacks(Launcher launcher) {
        try (Server server = launcher.start()) {
            server.execute("REVOKE pg_read_all_stats FROM lock_exporter");
            try (Exporter exporter = watch(server)) {
                Session holder = server.session("cron");
                Truth truth = Truth.of(() -> holder.lock("42"));
                server.session("deploy").waitFor("42");

                Scrape partial = awaitAbove(exporter, 1, "wait_age_seconds");

                assertThat(partial.problems()).containsExactly("privilege");
                assertThat(partial.value("held_age_seconds")).isGreaterThan(0.5);
                truth.assertNotExaggerated(partial, "unnamed");
                assertThat(exporter.logLines("reason=privilege"))
                        .singleElement()
                        .asString()
                        .contains("GRANT pg_read_all_stats");
                awaitDiagnosis(exporter, "unnamed", "unknown");

                server.grantMonitoring(Account.MONITOR);
                Scrape whole =
                        exporter.await(scrape -> assertThat(scrape.problems()).isEmpty());
                truth.assertProven(whole, "unnamed");
                assertZero(whole, "interrupted_holds_total");
            }
        }
    }
}
