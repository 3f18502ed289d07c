package advisorylock.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.config.SampleRequest;
import advisorylock.harness.Account;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.lock.Evidence;
import advisorylock.lock.Sample;
import advisorylock.lock.SessionLocks;
import advisorylock.source.SampleFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** A reader on a plain connection, for tests that choose the moment of each sample. */
final class Sampler {
    private final Session session;
    private final PostgresReader reader;
    int maxLocks = 200_000;
    boolean findRefusals = true;
    List<advisorylock.lock.Session> watched = List.of();

    /** Added to the exporter's clock, which then runs ahead of the server's. */
    long clockOffsetNanos;

    Sampler(Server server) {
        this(server.session(Account.MONITOR, "postgres", "exporter"));
    }

    Sampler(Session session) {
        this.session = session;
        reader = new PostgresReader(() -> System.nanoTime() + clockOffsetNanos, null);
    }

    private Connection connection() {
        return session.connection();
    }

    Sample sample() {
        try {
            return reader.read(
                    connection(), new SampleRequest(Duration.ofSeconds(60), maxLocks, null, findRefusals, watched));
        } catch (SQLException | SampleFailure e) {
            throw new IllegalStateException(e);
        }
    }

    List<String> remarks(int membersConfigured) throws SQLException {
        return reader.remarks(connection(), null, membersConfigured);
    }

    static SessionLocks locksOf(Session holder, Sample sample) {
        List<SessionLocks> found = sample.held().stream()
                .filter(locks -> locks.session().id() == holder.id())
                .toList();
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    static Evidence evidenceOf(Session holder, Sample sample) {
        SessionLocks locks = locksOf(holder, sample);
        return locks.evidence().apply(locks.acquisitions().get(0));
    }
}
