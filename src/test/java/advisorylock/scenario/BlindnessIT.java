package advisorylock.scenario;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.scenario.Watch.assertNoLockGauges;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitUp;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.List;

/** A MySQL or MariaDB that cannot show its locks is a named problem, never a healthy zero. */
class BlindnessIT {
    private static final String MDL =
            "UPDATE performance_schema.setup_instruments SET enabled = '%s' WHERE name = 'wait/lock/metadata/sql/mdl'";
    private static final String GLOBAL =
            "UPDATE performance_schema.setup_consumers SET enabled = '%s' WHERE name = 'global_instrumentation'";

    @Scenario({MYSQL, MARIADB})
    void blindSpellsAreReportedAndEndNoHold(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            Session holder = server.session("web");
            Truth truth = Truth.of(() -> holder.lock("job"));
            holder.keepBusy();
            double firstSighting = awaitValue(exporter, 1, "holders").value(Truth.SAMPLED_AT);

            for (String setting : List.of(MDL, GLOBAL)) {
                server.execute(setting.formatted("NO"));
                assertBlind(exporter, "instrumentation");
                server.execute(setting.formatted("YES"));
                awaitUp(exporter);
            }
            server.execute("REVOKE SELECT ON performance_schema.metadata_locks FROM lock_exporter");
            assertBlind(exporter, "privilege");
            server.grantMonitoring(Account.MONITOR);

            Scrape back = awaitUp(exporter);
            truth.assertNotExaggerated(back, "unnamed");
            assertThat(back.value("held_age_seconds"))
                    .isGreaterThan(back.value(Truth.SAMPLED_AT) - firstSighting - Truth.ROUNDING);
            assertZero(back, "interrupted_holds_total");
        }
    }

    @Scenario({MYSQL, MARIADB})
    void serverWithoutPerformanceSchemaOrWithoutRoomForLocksIsBlind(Launcher launcher) {
        try (Server off = launcher.start("performance_schema=OFF");
                Server noRoom = launcher.start("performance_schema_max_metadata_locks=0");
                Exporter exporter = Exporter.start(Configs.fast(off.cluster("off"), noRoom.cluster("no_room")))) {
            off.session("cron").lock("job");
            noRoom.session("cron").lock("job");

            Scrape scrape = exporter.afterSamples(1);

            assertZero(scrape, "member_up");
            assertNoLockGauges(scrape);
            assertThat(scrape.problems()).containsExactly("instrumentation", "instrumentation");
            assertThat(exporter.logLines("db_cluster=off", "remedy="))
                    .singleElement()
                    .asString()
                    .containsPattern("performance.schema ?= ?ON");
            assertThat(exporter.logLines("db_cluster=no_room", "remedy="))
                    .singleElement()
                    .asString()
                    .containsPattern("max.metadata.locks");
        }
    }

    @Scenario({MYSQL, MARIADB})
    void waiterBehindALockFromBeforeInstrumentationRevealsThePartialView(Launcher launcher) {
        try (Server server = launcher.start()) {
            server.execute(MDL.formatted("NO"));
            Session invisible = server.session("cron").lock("job");
            server.execute(MDL.formatted("YES"));
            server.session("deploy").waitFor("job");

            try (Exporter exporter = watch(server)) {
                assertThat(awaitPartial(exporter).value("waiters")).isOne();

                invisible.unlock("job");
                exporter.await(scrape -> {
                    assertThat(scrape.value("holders")).isOne();
                    assertThat(scrape.problems()).isEmpty();
                });
            }
        }
    }

    @Scenario({MYSQL, MARIADB})
    void locksLostToAFullTableAreRememberedAfterFlushStatus(Launcher launcher) {
        try (Server server = launcher.start("performance_schema_max_metadata_locks=2048");
                Exporter exporter = watch(server)) {
            Session filler = server.session("filler").lockRange(1_000, 3_000);
            server.session("cron").lock("job");
            filler.terminate();
            awaitPartial(exporter);

            server.execute("FLUSH STATUS");

            assertThat(exporter.afterSamples(2).problems()).containsExactly("instrumentation");
        }
    }

    @Scenario({MYSQL, MARIADB})
    void sessionsBeyondTheInstrumentedThreadsMakeTheViewPartial(Launcher launcher) {
        try (Server server = launcher.start("performance_schema_max_thread_instances=64");
                Exporter exporter = watch(server)) {
            for (int i = 0; i < 70; i++) {
                server.session("worker").lock("job-" + i);
            }

            exporter.afterSamples(1);
            assertThat(awaitPartial(exporter).value("holders")).isLessThan(70);
            assertThat(exporter.logLines("remedy=")).anyMatch(line -> line.matches(".*max.thread.instances.*"));
        }
    }

    @Scenario({MYSQL, MARIADB})
    void unrecordedLocksAreFoundByARulesNameOrAContenderThatRetries(Launcher launcher) {
        try (Server server = launcher.start()) {
            server.execute(MDL.formatted("NO"));
            Session holder = server.session("cron").lock("named").lock("contended");
            server.execute(MDL.formatted("YES"));

            try (Exporter exporter = watch(server, "locks = [{ name = nightly, key = named }]")) {
                assertThat(exporter.scrape().value("holders", "lock", "nightly"))
                        .isOne();
                assertThat(exporter.command().run("locks", "--direct").stdout())
                        .containsPattern("nightly +named .* " + holder.id() + " .*");

                Session contender = server.session("deploy");
                contender.repeat(() -> contender.query("SELECT GET_LOCK('contended', 1)"));
                awaitValue(exporter, 1, "holders", "lock", "unnamed");
                awaitPartial(exporter);
            }
        }
    }

    @Scenario({MYSQL, MARIADB})
    void anotherSessionsLockOnTheLockTableIsNoSignOfSight(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            server.admin().execute("BEGIN", "SELECT count(*) FROM performance_schema.metadata_locks");
            server.execute(MDL.formatted("NO"));

            assertBlind(exporter, "instrumentation");
        }
    }

    private static void assertBlind(Exporter exporter, String reason) {
        Scrape blind = exporter.afterSamples(1);
        assertThat(blind.value("member_up")).isZero();
        assertThat(blind.problems()).containsExactly(reason);
        assertNoLockGauges(blind);
        assertThat(exporter.logLines("reason=" + reason, "remedy=")).isNotEmpty();
    }

    private static Scrape awaitPartial(Exporter exporter) {
        return exporter.await(scrape -> {
            assertThat(scrape.value("member_up")).isOne();
            assertThat(scrape.problems()).containsExactly("instrumentation");
        });
    }
}
