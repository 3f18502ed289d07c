package advisorylock.source.postgres;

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
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Samples PostgreSQL, in one round trip while nothing unusual is going on. */
final class PostgresReader implements LockReader {
    private static final int OLDEST_VERSION = 13;

    private final Clock clock;
    private final OidNames names;
    private @Nullable LockQuery query;

    PostgresReader(Clock clock, @Nullable PostgresReader previous) {
        this.clock = clock;
        names = previous == null ? new OidNames() : previous.names;
    }

    @Override
    public Sample read(Connection connection, SampleRequest settings) throws SQLException, SampleFailure {
        Queries queries = new Queries(connection, settings.serverTimeoutMillis());
        String version = connection.unwrap(PGConnection.class).getParameterStatus("server_version");
        version = String.valueOf(version).split(" ", 2)[0];
        int major = connection.getMetaData().getDatabaseMajorVersion();
        if (major < OLDEST_VERSION) {
            throw new SampleFailure(
                    List.of(ErrorClassifier.unsupported(version, "PostgreSQL " + OLDEST_VERSION)), null);
        }
        boolean fresh = query == null;
        if (query == null || !query.suits(settings)) {
            query = new LockQuery(major, settings, clock);
        }
        List<Problem> problems = new ArrayList<>();
        LockRows snapshot;
        try {
            snapshot = query.run(connection);
        } catch (SQLException e) {
            noteIfTableFull(e, problems);
            snapshot = query.runWithoutActivity(connection);
        }
        FollowUpQueries surroundings = new FollowUpQueries();
        try {
            if (problems.isEmpty()) {
                surroundings.read(queries, snapshot);
                if (fresh || names.lacksAnyOf(snapshot) || snapshot.holds() > snapshot.capacity()) {
                    // This locks shared catalogues, so it is also the test of whether the lock table is full.
                    names.refresh(queries, snapshot);
                }
            }
        } catch (SQLException e) {
            noteIfTableFull(e, problems);
        }
        surroundings.roleWithoutStatistics().map(GrantAdvice::missingStatistics).ifPresent(problems::add);
        if (snapshot.isTruncated()) {
            problems.add(Problem.truncated(settings.maxLocks()));
        }
        return new SampleBuilder(snapshot, surroundings, names).build(version, problems);
    }

    private static void noteIfTableFull(SQLException error, List<Problem> problems) throws SQLException {
        if (!PostgresDriver.OUT_OF_SHARED_MEMORY.equals(error.getSQLState())) {
            throw error;
        }
        problems.add(PostgresDriver.lockTableFull());
    }
}
