package advisorylock.report;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.seconds;
import static advisorylock.lock.FakeMember.session;
import static advisorylock.lock.FakeMember.waiting;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Activity;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Engine;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Server;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.SqlText;
import advisorylock.lock.Wait;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdviceTest {
    private final FakeMember member = new FakeMember(
            "locks = [{ name = migrate, key = 5, max-hold = 1m }, { name = boss, key = 1, kind = leader }]");

    private Advice adviceAfter(SessionLocks... held) {
        return Advice.on(
                        member.sample(0, held)
                                .fleet()
                                .list("", "migrate", 1)
                                .rows()
                                .get(0),
                        false)
                .orElse(null);
    }

    private static Wait behind(Session waiter, Session blocker) {
        return new Wait(waiter, new Wait.BehindSessions(List.of(blocker)), "table", seconds(30), true);
    }

    private static Session blocked(long pid) {
        return session(pid, State.WAITING, "1/1", 1);
    }

    @Test
    void aHealthyHoldGetsNone() {
        member.waits = List.of(waiting(2, 5, Mode.EXCLUSIVE, 3));
        assertThat(adviceAfter(held(idle(1), 5, 5))).isNull();
    }

    @Test
    void aWaiterThatHoldsUpTheHoldersIndexIsCancelledAndTheHolderSpared() {
        member.waits = List.of(waiting(2, 5, Mode.EXCLUSIVE, 40), behind(blocked(3), blocked(2)));
        assertThat(adviceAfter(held(idle(1), 500, 5)).statement())
                .startsWith("SELECT pg_cancel_backend")
                .contains("a.pid = 2 ");
    }

    @Test
    void aWaiterThatBlocksAStrangerDoesNotShieldALeak() {
        Session stranger = new Session(
                3,
                3,
                1,
                null,
                new Identity("app", "bob", "", "10.9.9.9"),
                blocked(3).activity());
        member.waits = List.of(waiting(2, 5, Mode.EXCLUSIVE, 40), behind(stranger, blocked(2)));
        assertThat(adviceAfter(held(idle(1), 500, 5)).statement())
                .contains("pg_terminate_backend", "a.pid = 1 ", "1970-01-01T00:00:00.000001Z");
    }

    @Test
    void aBlockedHolderLeadsToTheIdleSessionAtTheEndOfTheChain() {
        member.waits = List.of(
                behind(blocked(1), blocked(2)), behind(blocked(2), session(3, State.IDLE_IN_TRANSACTION, "4/1", 1)));
        assertThat(adviceAfter(held(blocked(1), 500, 5)).statement())
                .contains("pg_terminate_backend", "a.pid = 3 ", "pg_blocking_pids(2)");
    }

    @Test
    void aHolderThatWaitsForALeaderDoesNotGetTheLeaderEnded() {
        member.waits = List.of(waiting(1, 1, Mode.EXCLUSIVE, 400));
        Advice advice = adviceAfter(held(blocked(1), 500, 5), held(idle(2), 9000, 1));
        assertThat(advice.summary()).contains("session 2", "boss");
        assertThat(advice.statement()).isNull();
    }

    @Test
    void sessionsThatWaitForEachOtherGetNoStatement() {
        member.waits = List.of(behind(blocked(1), blocked(2)), behind(blocked(2), blocked(1)));
        assertThat(adviceAfter(held(blocked(1), 500, 5)).statement()).isNull();
    }

    @Test
    void aWorkingHolderAndAMigrationThatWaitsForItselfAreNotEnded() {
        assertThat(adviceAfter(held(session(1, State.ACTIVE, "1/1", 1), 500, 5)).statement())
                .isNull();
        member.waits = List.of(behind(blocked(3), idle(1)));
        assertThat(adviceAfter(held(idle(1), 500, 5)).summary()).contains("waiting for itself");
    }

    @Test
    void anUnnamedLockFirstSaysHowToDeclareALeader() {
        Report.Row row = member.sample(0, held(idle(1), 9000, 77))
                .fleet()
                .list("", "", 1)
                .rows()
                .get(0);
        assertThat(Advice.on(row, false).orElseThrow().summary())
                .containsSubsequence("kind = leader", "end the session");
    }

    @Test
    void aPreparedTransactionsNameIsForTheTerminalOnly() {
        Session prepared = new Session(
                -7,
                7,
                1,
                new SqlText("secret", Engine.POSTGRESQL),
                idle(1).identity(),
                session(1, State.PREPARED, "", 0).activity());
        Report.Row row = member.sample(0, held(prepared, 500, 5))
                .fleet()
                .list("", "", 1)
                .rows()
                .get(0);
        assertThat(Advice.on(row, false).orElseThrow().toString())
                .doesNotContain("secret")
                .contains("pg_prepared_xacts");
        assertThat(Advice.on(row, true).orElseThrow().statement()).isEqualTo("ROLLBACK PREPARED 'secret';");
    }

    @Test
    void managedServicesGetTheirOwnWayToKill() {
        assertThat(Stream.of(Server.Hosting.values())
                        .map(hosting ->
                                new Server(Engine.MYSQL, "8.4", hosting, "a", new Server.Boot(1, 1), true, 0, 0))
                        .map(server -> new AdminSql(server).endHolder(idle(4), Key.named(Key.Form.FOLDED_NAME, "job"))))
                .containsExactly("KILL 4;", "CALL mysql.rds_kill(4);", "CALL mysql.az_kill(4);");
    }

    @Test
    void killIsOnlyPrintedWhereTheConnectionsIdIsHidden() {
        AdminSql sql = new AdminSql(
                new Server(Engine.MYSQL, "8.4", Server.Hosting.OTHER, "a", new Server.Boot(1, 1), true, 0, 0));
        Key key = Key.named(Key.Form.FOLDED_NAME, "job");
        Session hidden = new Session(4, 0, 0, null, Identity.UNKNOWN, Activity.UNKNOWN);

        assertThat(AdminSql.onlyPrintsKill(sql.endHolder(hidden, key))).isTrue();
        assertThat(AdminSql.onlyPrintsKill(sql.endHolder(idle(4), key))).isFalse();
    }
}
