package advisorylock.source.postgres;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.source.ErrorClassifier;
import advisorylock.source.LockReader;
import advisorylock.source.SampleFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Samples PostgreSQL, in one round trip while nothing unusual is going on. */
final class PostgresReader implements LockReader {
    private static final int OLDEST_VERSION = 13;
    private static final long REMARKS_TIMEOUT_MILLIS = 5_000;

    /** What is set up once for the connection, and again if the timeout changes. */
    private record Setup(String version, Queries queries, LockQuery lockQuery) {}

    /** The answers to all queries of one look at the locks. */
    private record Answers(LockRows rows, FollowUpQueries followUps, List<Problem> problems) {}

    private final Clock clock;
    private final OidNames names;
    private final BackendCache backends = new BackendCache();
    private final LockingStatements lockingStatements = new LockingStatements();
    private @Nullable Setup setup;
    private long namesAreForServerStart;

    PostgresReader(Clock clock, @Nullable PostgresReader previous) {
        this.clock = clock;
        names = previous == null ? new OidNames() : previous.names;
    }

    @Override
    public Sample read(Connection connection, SampleRequest request) throws SQLException, SampleFailure {
        if (setup == null || setup.queries.settings().timeoutMillis() != request.serverTimeoutMillis()) {
            setup = setUp(connection, request);
        }
        Queries queries = setup.queries.on(connection);
        Answers answers = ask(queries, setup.lockQuery, request);
        Set<String> unknownOwners = answers.followUps.unknownOwners();
        if (!unknownOwners.isEmpty() && answers.rows.showsOwnLock()) {
            // An owner that has just ended is gone at a second look.
            answers = ask(queries, setup.lockQuery, request);
        }
        if (!answers.rows.showsOwnLock()
                || (!unknownOwners.isEmpty()
                        && !Collections.disjoint(unknownOwners, answers.followUps.unknownOwners()))) {
            throw new SampleFailure(foreignLocks(setup.version));
        }
        Sample sample = new SampleBuilder(answers.rows, answers.followUps, names, lockingStatements)
                .build(setup.version, request, answers.problems);
        lockingStatements.remember(answers.rows, answers.followUps.backends());
        return sample;
    }

    @Override
    public List<String> remarks(Connection connection, Endpoint endpoint, int membersConfigured) throws SQLException {
        // Brings its own settings, since the connection may be new.
        int major = connection.getMetaData().getDatabaseMajorVersion();
        return CheckRemarks.read(
                new Queries(connection, new SessionSettings(major, REMARKS_TIMEOUT_MILLIS), false), membersConfigured);
    }

    private Setup setUp(Connection connection, SampleRequest request) throws SQLException, SampleFailure {
        String announced = connection.unwrap(PGConnection.class).getParameterStatus("server_version");
        String version = String.valueOf(announced).split(" ", 2)[0];
        int major = connection.getMetaData().getDatabaseMajorVersion();
        if (major < OLDEST_VERSION) {
            throw new SampleFailure(ErrorClassifier.unsupported(version, "PostgreSQL " + OLDEST_VERSION));
        }
        SessionSettings settings = new SessionSettings(major, request.serverTimeoutMillis());
        return new Setup(version, Queries.setUp(connection, settings), new LockQuery(major, clock));
    }

    private Answers ask(Queries queries, LockQuery lockQuery, SampleRequest request) throws SQLException {
        List<Problem> problems = new ArrayList<>();

        LockRows rows;
        try {
            rows = lockQuery.run(queries, request, backends);
        } catch (SQLException e) {
            noteIfTableFull(e, problems);
            rows = lockQuery.runWithoutActivity(queries, request);
        }
        FollowUpQueries followUps = new FollowUpQueries(rows, backends.update(rows));
        try {
            if (problems.isEmpty()) {
                followUps.run(queries);
                refreshNames(queries, rows, followUps);
            }
        } catch (SQLException e) {
            noteIfTableFull(e, problems);
        }
        followUps.roleWithoutStatistics().map(GrantAdvice::missingStatistics).ifPresent(problems::add);
        return new Answers(rows, followUps, problems);
    }

    /** Reading names locks a shared catalogue, so it is also the test of whether the lock table is full. */
    private void refreshNames(Queries queries, LockRows rows, FollowUpQueries followUps) throws SQLException {
        boolean newServer = namesAreForServerStart != rows.server().startMicros();
        if (newServer
                || names.isStale(followUps, rows.finishedAtNanos())
                || rows.holdCount() > rows.server().lockTableCapacity()) {
            names.refresh(queries, followUps, newServer, rows.finishedAtNanos());
            namesAreForServerStart = rows.server().startMicros();
        }
    }

    private static void noteIfTableFull(SQLException error, List<Problem> problems) throws SQLException {
        if (!PostgresDriver.OUT_OF_SHARED_MEMORY.equals(error.getSQLState())) {
            throw error;
        }
        problems.add(PostgresDriver.lockTableFull());
    }

    private static Problem foreignLocks(String version) {
        return new Problem(
                Problem.Reason.UNSUPPORTED,
                "pg_locks on this server (version " + version + ") does not show which of its sessions hold the locks",
                "Remove this member from the configuration. Distributed databases that only speak PostgreSQL's protocol cannot be watched.");
    }
}
