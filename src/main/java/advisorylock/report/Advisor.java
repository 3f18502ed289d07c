package advisorylock.report;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Activity;
import advisorylock.lock.Session;
import advisorylock.lock.SqlText;
import advisorylock.track.Contender;
import advisorylock.track.Diagnosis;
import advisorylock.track.HoldGroup;
import advisorylock.track.TrackedWait;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Finds the session that is really in the way of a hold's contenders, and says what can safely be done about it. */
record Advisor(Hold hold, HoldGroup group, Session holder, AdminSql sql, boolean forTerminal) {
    private static final int LONGEST_CHAIN = 10;
    private static final String END_EFFECT =
            " Ending it rolls back its transaction and frees all its locks, but does not stop the application.";

    Advisor(Hold hold, AdminSql sql, boolean forTerminal) {
        this(hold, hold.group(), hold.group().session(), sql, forTerminal);
    }

    Optional<Advice> advise(boolean duplicated) {
        if (duplicated) {
            return Optional.of(new Advice(
                    "This key is also held on another member, so the two jobs do not exclude each other. Stop the job that is on the "
                            + "wrong server. Ending only its session would leave it running.",
                    null));
        }
        boolean troubled = group.isOverdue() || group.contention().hasOverdueContender() || hold.blocksSessions();
        return waiterInTheWay()
                .or(() -> troubled ? Optional.of(aboutHolder()) : Optional.empty())
                .map(advice -> group.policy().isUnnamed()
                        ? new Advice(leaderHint() + advice.summary(), advice.statement())
                        : advice);
    }

    private String leaderHint() {
        return "If this key is meant to be held for ever, it is a leader's: add a rule with kind = leader for it (the suggest command "
                + "writes one), and end nothing. Otherwise: ";
    }

    /** A waiter's snapshot holds up CREATE INDEX CONCURRENTLY, which the holder may be running on a second connection. */
    private Optional<Advice> waiterInTheWay() {
        for (Contender waiter : group.policy().hasLimits() ? group.contention().waiters() : List.<Contender>of()) {
            TrackedWait behind =
                    hold.graph().longestWaitBehind(waiter.session()).orElse(null);
            if (behind != null
                    && mayBeHoldersWork(behind.request().session())
                    && (waiter.overdue() || behind.ageNanos() > TimeUnit.SECONDS.toNanos(1))) {
                return Optional.of(new Advice(
                        "Session " + waiter.session().label() + " waits for this lock and blocks session "
                                + behind.request().session().label()
                                + ", which may be doing the holder's work. Cancel that wait, and retry it later. Do not end the holder: "
                                + "that would let a second job in.",
                        sql.cancelWait(waiter.session(), hold.acquisition().key())));
            }
        }
        return Optional.empty();
    }

    private Advice aboutHolder() {
        String session = "Session " + holder.label();
        Optional<Session> ownWork = hold.graph()
                .longestWaitBehind(holder)
                .map(wait -> wait.request().session())
                .filter(this::isSameClient);
        Diagnosis diagnosis = group.diagnosis();
        if (ownWork.isPresent() && diagnosis != Diagnosis.PREPARED && diagnosis != Diagnosis.BLOCKED) {
            return new Advice(
                    session + " blocks session " + ownWork.get().label()
                            + " of the same user and client, so a job may be waiting for itself. "
                            + "Stop that job. Ending only the holder would let it go on without the lock.",
                    null);
        }
        return switch (diagnosis) {
            case PREPARED -> rollBack(holder, "The holder");
            case BLOCKED -> aboutBlocker();
            case WORKING ->
                new Advice(session + " is running a statement. Let it finish, or stop the job itself.", null);
            case REUSED ->
                endHolder(
                        session
                                + " is a shared connection that serves other requests, so the application and statement "
                                + "shown may not be the ones that took the lock. Check that the job has ended, then end the session. One request may fail.");
            case IDLE ->
                endHolder(
                        session
                                + " is idle. Check that its job has ended and is not working on another connection, then end the session.");
            case IDLE_IN_TRANSACTION ->
                endHolder(session + " is idle in an open transaction. Check that its job has ended and is not "
                        + "working on another connection, then end the session.");
            case UNKNOWN ->
                endHolder("What session " + holder.label()
                        + " is doing cannot be seen. Find out whether its job has ended before you end it.");
        };
    }

    private boolean mayBeHoldersWork(Session other) {
        String statement = other.activity().statement().toString();
        return isSameClient(other) || statement.toUpperCase(Locale.ROOT).contains("CONCURRENTLY");
    }

    private boolean isSameClient(Session other) {
        return other.identity().user().equals(holder.identity().user())
                && other.identity().client().equals(holder.identity().client());
    }

    private Advice endHolder(String summary) {
        return new Advice(
                summary + END_EFFECT, sql.endHolder(holder, hold.acquisition().key()));
    }

    /** Follows the waits from the holder to the first session that waits for nobody. */
    private Advice aboutBlocker() {
        String blocked = "The holder, session " + holder.label() + ", is blocked";
        Session last = holder;
        for (int step = 0; step < LONGEST_CHAIN; step++) {
            HoldGroup wanted = hold.graph().holdWantedBy(last).orElse(null);
            if (wanted != null) {
                return new Advice(
                        blocked + " by session " + wanted.session().label() + ", which holds a key of the lock "
                                + wanted.policy().name() + ". Deal with that hold first.",
                        null);
            }
            List<Session> blockers = hold.graph().blockersOf(last);
            if (blockers.isEmpty()) {
                break;
            }
            Session blocker =
                    blockers.stream().filter(Advisor::isIdle).findFirst().orElse(blockers.get(0));
            String by = blocked + " by session " + blocker.label();
            if (blocker.isPrepared()) {
                return rollBack(blocker, by + ", which");
            }
            if (isIdle(blocker)) {
                return new Advice(
                        by + ", which is idle but keeps its locks. End that session, not the holder." + END_EFFECT,
                        sql.endIdleBlocker(blocker, last));
            }
            if (blocker.activity().state() != Activity.State.WAITING) {
                return new Advice(by + ". Let that session finish, or stop it. Do not end the holder.", null);
            }
            last = blocker;
        }
        return new Advice(
                blocked + ", and the exporter cannot see by whom. Find that session. Do not end the holder.", null);
    }

    private static boolean isIdle(Session session) {
        return session.activity().state() == Activity.State.IDLE
                || session.activity().state() == Activity.State.IDLE_IN_TRANSACTION;
    }

    private Advice rollBack(Session prepared, String subject) {
        SqlText name = requireNonNull(prepared.preparedName());
        String summary = subject
                + " is a prepared transaction. Ask its transaction manager first, since it may need COMMIT PREPARED. To roll it back, run ";
        String where = " in the database " + prepared.identity().database();
        return forTerminal && !name.isEmpty()
                ? new Advice(summary + "this" + where + ".", AdminSql.rollBackPrepared(name))
                : new Advice(
                        summary + "what this statement prints" + where + ".", AdminSql.printRollBackPrepared(prepared));
    }
}
