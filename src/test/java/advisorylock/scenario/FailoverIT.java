package advisorylock.scenario;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.assertNoLockGauges;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.awaitDiagnosis;
import static advisorylock.scenario.Watch.awaitUp;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.cluster;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.PgBouncer;
import advisorylock.harness.Scrape;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.List;

/** Locks that a server loses while their jobs are still running. */
class FailoverIT {
    private static final String INTERRUPTED = "interrupted_holds_total";

    @Scenario
    void failoverInterruptsTheHoldAndCarriesNoAgeToTheNewPrimary(Launcher launcher) {
        boolean postgres = launcher.engine().isPostgres();
        try (Server primary = launcher.start();
                Server standby = postgres ? primary.standby() : launcher.start("read_only=ON");
                Exporter exporter = watch(Configs.fast(cluster(List.of(primary, standby))))) {
            Session job = primary.session("nightly").lock("42");
            Scrape before = awaitAbove(exporter, 1, "held_age_seconds", "member", primary.member());
            assertThat(before.value("member_primary", "member", primary.member()))
                    .isOne();
            assertThat(before.value("member_primary", "member", standby.member()))
                    .isZero();

            primary.kill();
            assertZero(exporter.afterSamples(1), INTERRUPTED);
            if (postgres) {
                standby.promote();
            } else {
                standby.execute("SET GLOBAL read_only = OFF");
            }
            Session secondRun = standby.session("nightly");
            Truth truth = Truth.of(() -> secondRun.lock("42"));

            awaitValue(exporter, 1, INTERRUPTED, "member", primary.member());
            Scrape after = exporter.afterSamples(2);
            Scrape promoted = after.where("member", standby.member());
            truth.assertNotExaggerated(promoted, "unnamed");
            assertThat(promoted.value("member_primary")).isOne();
            assertZero(promoted, INTERRUPTED);
            assertZero(after, "duplicated_keys");
            assertNoLockGauges(after.where("member", primary.member()));

            // The old primary's return is the same loss, not a second one.
            primary.start();
            awaitUp(exporter);
            assertInterruptedOnce(exporter, primary, job);
        }
    }

    @Scenario
    void restartInterruptsTheHoldAndItsSuccessorStartsYoung(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            Session job = server.session("nightly").lock("42");
            awaitAbove(exporter, 1, "held_age_seconds");

            server.restart();
            Session secondRun = server.session("nightly");
            Truth truth = Truth.of(() -> secondRun.lock("42"));

            awaitUp(exporter);
            assertInterruptedOnce(exporter, server, job);
            truth.assertNotExaggerated(exporter.scrape(), "unnamed");
        }
    }

    @Scenario(POSTGRESQL)
    void crashOfAnotherBackendInterruptsTheHoldThoughThePostmasterLivesOn(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            String started = server.query("SELECT pg_postmaster_start_time()");
            Session job = server.session("nightly").lock("42");
            exporter.afterSamples(2);

            server.crashBackend(server.session("bystander"));

            assertThat(server.query("SELECT pg_postmaster_start_time()")).isEqualTo(started);
            assertInterruptedOnce(exporter, server, job);
        }
    }

    @Scenario(POSTGRESQL)
    void crashIsNoticedThroughAPoolerThatKeepsTheConnectionOpen(Launcher launcher) {
        try (Server server = launcher.start();
                PgBouncer pooler = new PgBouncer(server, "server_login_retry = 1");
                Exporter exporter = watch(Configs.fast(Configs.cluster("db", pooler.url())))) {
            server.session("nightly").lock("42");
            exporter.afterSamples(2);

            // Paused, so that no sample fails and the exporter has no reason to reconnect.
            exporter.signal("STOP");
            try {
                server.crashBackend(server.session("bystander"));
            } finally {
                exporter.signal("CONT");
            }

            awaitValue(exporter, 1, INTERRUPTED, "member", pooler.member());
        }
    }

    @Scenario({MYSQL, MARIADB})
    void demotionInterruptsAHoldThatTheOldPrimaryStillHas(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            Session job = server.session("nightly").lock("42");
            exporter.afterSamples(2);

            server.execute("SET GLOBAL read_only = ON");

            assertInterruptedOnce(exporter, server, job);
            assertThat(awaitValue(exporter, 0, "member_primary").value("holders"))
                    .isOne();
        }
    }

    @Scenario(POSTGRESQL)
    void preparedTransactionKeepsItsLockAndItsAgeThroughARestart(Launcher launcher) {
        try (Server server = launcher.start();
                Exporter exporter = watch(server)) {
            Session coordinator = server.session("coordinator");
            Truth truth = Truth.of(
                    () -> coordinator.execute("BEGIN", "SELECT pg_advisory_xact_lock(8)", "PREPARE TRANSACTION 'x'"));
            Series listed = awaitAbove(exporter, 1, "key_held_age_seconds").one("key_held_age_seconds");

            server.restart();
            awaitDiagnosis(exporter, "unnamed", "prepared");
            Scrape after = exporter.afterSamples(2);

            truth.assertProven(after, "unnamed");
            assertZero(after, INTERRUPTED);
            assertThat(after.one("key_held_age_seconds").label("session"))
                    .startsWith("prepared:")
                    .isEqualTo(listed.label("session"));

            exporter.restart();
            truth.assertProven(awaitUp(exporter), "unnamed");
        }
    }

    private static void assertInterruptedOnce(Exporter exporter, Server server, Session holder) {
        awaitValue(exporter, 1, INTERRUPTED, "member", server.member());
        assertThat(exporter.afterSamples(2).value(INTERRUPTED, "member", server.member()))
                .isOne();
        assertThat(exporter.logLines("event=interrupted"))
                .singleElement()
                .asString()
                .contains("key=42", "session=" + holder.id());
    }
}
