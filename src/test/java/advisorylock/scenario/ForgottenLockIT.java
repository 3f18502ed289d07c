package advisorylock.scenario;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.assertZero;
import static advisorylock.scenario.Watch.awaitAbove;
import static advisorylock.scenario.Watch.awaitDiagnosis;
import static advisorylock.scenario.Watch.awaitValue;
import static advisorylock.scenario.Watch.locks;
import static advisorylock.scenario.Watch.nextSeconds;
import static advisorylock.scenario.Watch.throughout;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Exporter;
import advisorylock.harness.Launcher;
import advisorylock.harness.PgBouncer;
import advisorylock.harness.Scrape;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.stream.IntStream;

/** Locks that are held for too long, and those who wait for them. */
class ForgottenLockIT {
    @Scenario(POSTGRESQL)
    void lockStrandedBehindPgBouncerAgesThroughOtherClientsTraffic(Launcher launcher) {
        try (Server server = launcher.shared();
                PgBouncer pooler = new PgBouncer(server, "default_pool_size = 1");
                Exporter exporter = watch(server, "unnamed.max-hold = 2s")) {
            Session billing = pooler.session("billing");
            Truth truth = Truth.of(() -> billing.lock("1000"));
            Series listed =
                    exporter.await(scrape -> scrape.one("key_held_age_seconds")).one("key_held_age_seconds");
            assertThat(listed.label("application")).isEqualTo("billing");
            billing.close();
            pooler.session("web").keepBusy();
            pooler.session("api").keepBusy();
            exporter.afterSamples(3);

            Scrape forgotten = awaitValue(exporter, 1, "overdue_holds");
            assertZero(forgotten, "waiters", "overdue_waiters");
            server.session("deploy").waitFor("1000");
            Scrape blocking = awaitValue(exporter, 1, "overdue_waiters");

            truth.assertNotExaggerated(blocking, "unnamed");
            assertThat(blocking.value("waiters")).isOne();
            assertThat(blocking.one("key_held_age_seconds").labels()).isEqualTo(listed.labels());
            awaitDiagnosis(exporter, "unnamed", "reused");
        }
    }

    @Scenario
    void unlockSentToAnotherConnectionLeavesPrismasLockAgeingWithNoWaiter(Launcher launcher) {
        String key = launcher.engine().isPostgres() ? "72707369" : "prisma_migrate";
        try (Server server = launcher.shared();
                Exporter exporter = watch(server)) {
            server.session("pool-1").lock(key).keepBusy();
            assertThat(server.session("pool-2").unlock(key)).isFalse();

            Scrape prisma = awaitAbove(exporter, 1, "held_age_seconds", "lock", "prisma_migrate")
                    .where("lock", "prisma_migrate");

            assertThat(prisma.value("holders")).isOne();
            assertThat(prisma.value("hold_limit_seconds")).isEqualTo(15 * 60);
            assertZero(prisma, "waiters", "overdue_holds");
        }
    }

    @Scenario
    void contendersThatTimeOutAndRetryAreOverdueBehindAnOverdueHold(Launcher launcher) {
        String attempt = launcher.engine().isPostgres() ? """
                  DO $$ BEGIN
                    PERFORM set_config('lock_timeout', '1s', true), pg_advisory_lock(42);
                  EXCEPTION WHEN lock_not_available THEN END $$""" : "SELECT GET_LOCK('42', 1)";
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "unnamed { max-hold = 1s, max-wait = 5m }")) {
            server.session("stuck").lock("42");
            Session contender = server.session("contender");
            contender.repeat(() -> contender.execute(attempt).sleep(0.3));
            exporter.await(scrape -> assertThat(scrape.value("overdue_waiters")).isOne());

            throughout(exporter, nextSeconds(2.5), scrape -> {
                assertThat(scrape.value("overdue_holds")).isOne();
                assertThat(scrape.value("overdue_waiters")).isEqualTo(scrape.value("waiters"));
            });
            // Its wait starts afresh with each attempt.
            exporter.await(
                    scrape -> assertThat(scrape.value("wait_age_seconds")).isStrictlyBetween(0.0, 1.0));
        }
    }

    @Scenario
    void convoyBehindASlowHolderIsThirtyWaitersOnOneKey(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "unnamed.max-wait = 1s")) {
            Session slow = server.session("slow").lock("42");
            slow.inBackground(() -> slow.sleep(600));
            Session first = server.session("first");
            Truth queued = Truth.of(() -> first.waitFor("42"));
            IntStream.range(1, 30)
                    .parallel()
                    .forEach(index -> server.session("queued").waitFor("42"));

            Scrape convoy = exporter.await(scrape -> {
                assertThat(scrape.value("overdue_waiters")).isEqualTo(30);
                assertThat(scrape.value("key_waiters", "key", "42")).isEqualTo(30);
            });

            assertThat(convoy.value("waiters")).isEqualTo(30);
            assertThat(convoy.value("holders")).isOne();
            assertZero(convoy, "overdue_holds");
            assertThat(convoy.value("wait_age_seconds"))
                    .isBetween(1.0, queued.greatestAge(convoy.value(Truth.SAMPLED_AT)));
            assertThat(locks(exporter, "").get(0).get("waiters")).hasSize(30);
        }
    }

    @Scenario
    void logRecordsOnceThatAHoldBecameOverdueAndOnceThatItEnded(Launcher launcher) {
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, "locks = [{ name = nightly, key = \"42\", max-hold = 1s }]")) {
            Session holder = server.session("cron").lock("42");
            Session punctual = server.session("punctual").lock("43");
            awaitValue(exporter, 1, "overdue_holds", "lock", "nightly");
            exporter.afterSamples(2);
            punctual.unlock("43");
            holder.unlock("42");
            Scrape released = exporter.afterSamples(2);

            assertZero(released, "holders", "held_age_seconds", "overdue_holds");
            assertThat(released.all("key_held_age_seconds")).isEmpty();
            assertThat(exporter.logLines("event="))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("event=overdue"),
                            line -> assertThat(line).contains("event=ended"))
                    .allSatisfy(line -> assertThat(line)
                            .contains("lock=nightly", "key=42", "session=" + holder.id(), "application=cron"));
        }
    }
}
