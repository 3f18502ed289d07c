package advisorylock.source;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Samples one member over one connection. One thread at a time calls {@link #sample}. */
public final class MemberSampler implements AutoCloseable {

    /** A proxy or a virtual address can lead to a new server while the old one still answers. */
    private static final long PRIMARY_CONNECTION_AGE = TimeUnit.MINUTES.toNanos(15);

    /** That is likelier where the server is no longer the primary, or cannot be sampled. */
    private static final long OTHER_CONNECTION_AGE = TimeUnit.MINUTES.toNanos(5);

    /** With this many waiters the server may be running out of connections, so ours is not given up. */
    private static final int CONVOY = 10;

    private final EngineDriver dialect;
    private final Link link;

    /** Keeps the members of a large fleet from all logging in again at once. */
    private final double shareOfAge = ThreadLocalRandom.current().nextDouble(0.75, 1);

    private final Clock clock;
    private @Nullable LockReader reader;
    private @Nullable Server lastServer;

    public MemberSampler(
            Endpoint endpoint, EngineDriver dialect, Clock clock, ScheduledExecutorService timer, Executor lookups) {
        this.clock = clock;
        this.dialect = dialect;
        this.link = new Link(endpoint, dialect, timer, lookups);
    }

    /** Reconnects at the next sample if the user, password or TLS has changed. The address stays the same. */
    public void setEndpoint(Endpoint endpoint) {
        link.reachBy(endpoint);
    }

    /** Returns or throws within the timeout, with at most one attempt to log in. */
    public Sample sample(SampleRequest request) throws SampleFailure {
        try {
            Sample sample = link.use(request.timeout(), (connection, fresh) -> {
                if (fresh || reader == null) {
                    reader = dialect.newReader(clock, reader);
                }
                return reader.read(connection, request);
            });
            boolean roleChanged = lastServer != null
                    && lastServer.primary() != sample.server().primary();
            lastServer = sample.server();
            if ((roleChanged || isConnectionOld(sample.server().primary())) && !isStrained(sample)) {
                link.disconnect();
            }
            return sample;
        } catch (SQLException | IOException | RuntimeException e) {
            Problem problem = ErrorClassifier.explain(e, link.endpoint(), dialect, link);
            // After an unchecked exception the driver may be halfway through an answer.
            if (e instanceof RuntimeException
                    || (isConnectionOld(false) && problem.reason() != Problem.Reason.LOCK_TABLE_FULL)) {
                link.disconnect();
            }
            throw new SampleFailure(List.of(problem), null);
        } catch (SampleFailure blind) {
            if (isConnectionOld(false)) {
                link.disconnect();
            }
            throw blind;
        }
    }

    private boolean isConnectionOld(boolean primary) {
        return link.age() > shareOfAge * (primary ? PRIMARY_CONNECTION_AGE : OTHER_CONNECTION_AGE);
    }

    /** Whether a new connection might be refused, as it is once PostgreSQL's lock table is full. */
    private static boolean isStrained(Sample sample) {
        long capacity = sample.server().lockTableCapacity();
        long holds = sample.held().stream()
                .mapToLong(claim -> claim.acquisitions().size())
                .sum();
        return sample.waits().size() >= CONVOY
                || (capacity > 0 && (holds > capacity / 2 || sample.isTruncated()))
                || sample.problems().stream().anyMatch(problem -> problem.reason() == Problem.Reason.LOCK_TABLE_FULL);
    }

    /** The TLS of the latest connection, in words. */
    public String transport() {
        return link.transport();
    }

    /** May be called from any thread. A sample that is under way fails at once. */
    @Override
    public void close() {
        link.close();
    }
}
