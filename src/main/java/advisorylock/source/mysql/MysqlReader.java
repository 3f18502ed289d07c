package advisorylock.source.mysql;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.source.LockReader;
import advisorylock.source.SampleFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Samples MySQL or MariaDB with a few flat queries. Joining them on the server costs far more. */
final class MysqlReader implements LockReader {
    private final Clock clock;
    private final RestartDetector restarts;
    private final GrantedRows grantedRows = new GrantedRows();
    private final SessionLookup owners = new SessionLookup();
    private final HiddenHolders hiddenHolders = new HiddenHolders();
    private @Nullable ConnectionInfo info;

    MysqlReader(Clock clock, @Nullable MysqlReader previous) {
        this.clock = clock;
        restarts = previous == null ? new RestartDetector() : previous.restarts;
        restarts.noteNewConnection();
    }

    @Override
    public Sample read(Connection connection, SampleRequest settings) throws SQLException, SampleFailure {
        if (info == null || !info.matches(settings)) {
            info = null;
            info = ConnectionInfo.prepare(connection, settings);
        }
        PerformanceSchema schema = info.schema();
        schema.retryDeniedTables(connection);
        Server server = restarts.read(connection, info);
        if (restarts.hasJustRestarted()) {
            owners.forget();
        }
        Instruments instruments = Instruments.read(connection, info);

        long startedAt = clock.nowNanos();
        LockScan scan = LockScan.run(connection, info, grantedRows, settings.maxLocks());
        List<Problem> problems = new ArrayList<>();
        if (!scan.sawCanary()) {
            hiddenHolders.lookAgain();
            instruments.explainBlindness(connection, problems);
            restarts.lostRecords().ifPresent(problems::add);
            schema.missingGrants().ifPresent(problems::add);
            if (problems.isEmpty()) {
                problems.add(RestartDetector.undersized());
            }
            throw new SampleFailure(problems, server);
        }
        List<HiddenHolders.Hold> hidden = hiddenHolders.find(
                connection, info, scan, settings.rules(), restarts.lostRecords().isPresent());
        SessionLookup.Details details = owners.read(connection, info, scan, hidden, instruments.recordsStatements());
        long finishedAt = clock.nowNanos();

        instruments.explainMissingAges(details.hasClock(), problems);
        restarts.lostRecords().ifPresent(problems::add);
        if (!hidden.isEmpty()) {
            problems.add(HiddenHolders.problem());
        }
        schema.missingGrants().ifPresent(problems::add);
        if (scan.isTruncated()) {
            problems.add(Problem.truncated(settings.maxLocks()));
        }
        SampleBuilder builder = new SampleBuilder(details, info, scan, restarts.uptimeAtMost());
        return new Sample(
                server,
                startedAt,
                finishedAt,
                restarts.serverClockMicros(),
                builder.claims(hidden),
                builder.waits(),
                List.of(),
                Map.of(),
                problems);
    }
}
