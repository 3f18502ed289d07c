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
    private final Lifetime lifetime;
    private final GrantedRows grantedRows = new GrantedRows();
    private final Owners owners = new Owners();
    private final HiddenHolders hiddenHolders = new HiddenHolders();
    private @Nullable Login login;

    MysqlReader(Clock clock, @Nullable MysqlReader previous) {
        this.clock = clock;
        lifetime = previous == null ? new Lifetime() : previous.lifetime;
        lifetime.noteNewConnection();
    }

    @Override
    public Sample read(Connection connection, SampleRequest settings) throws SQLException, SampleFailure {
        if (login == null || !login.suits(settings)) {
            login = null;
            login = Login.prepare(connection, settings);
        }
        Schema schema = login.schema();
        schema.retryDeniedTables(connection);
        Server server = lifetime.read(connection, login);
        if (lifetime.hasJustRestarted()) {
            owners.forget();
        }
        Instruments instruments = Instruments.read(connection, login);

        long startedAt = clock.nowNanos();
        LockScan scan = LockScan.run(connection, login, grantedRows, settings.maxLocks());
        List<Problem> problems = new ArrayList<>();
        if (!scan.sawCanary()) {
            hiddenHolders.lookAgain();
            instruments.explainBlindness(connection, problems);
            lifetime.lostRecords().ifPresent(problems::add);
            schema.missingGrants().ifPresent(problems::add);
            if (problems.isEmpty()) {
                problems.add(Lifetime.undersized());
            }
            throw new SampleFailure(problems, server);
        }
        List<HiddenHolders.Hold> hidden = hiddenHolders.find(
                connection,
                login,
                scan,
                settings.rules(),
                lifetime.lostRecords().isPresent());
        Owners.Details details = owners.read(connection, login, scan, hidden, instruments.recordsStatements());
        long finishedAt = clock.nowNanos();

        instruments.explainMissingAges(details.hasClock(), problems);
        lifetime.lostRecords().ifPresent(problems::add);
        if (!hidden.isEmpty()) {
            problems.add(HiddenHolders.problem());
        }
        schema.missingGrants().ifPresent(problems::add);
        if (scan.isTruncated()) {
            problems.add(Problem.truncated(settings.maxLocks()));
        }
        SampleBuilder builder = new SampleBuilder(details, login, scan, lifetime.uptimeAtMost());
        return new Sample(
                server,
                startedAt,
                finishedAt,
                lifetime.serverClockMicros(),
                builder.claims(hidden),
                builder.waits(),
                List.of(),
                Map.of(),
                problems);
    }
}
