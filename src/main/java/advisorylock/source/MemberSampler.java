package advisorylock.source;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Server;
import advisorylock.source.pool.ConnectionSocket;
import advisorylock.source.pool.Deadline;
import advisorylock.source.pool.MemberPool;
import advisorylock.source.pool.PasswordSource;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Samples one member over one connection. One thread at a time calls {@link #sample}. */
public final class MemberSampler implements AutoCloseable {

    /** Connections are renewed, since a proxy or a virtual address may by now lead to another server. */
    private static final long PRIMARY_CONNECTION_AGE_NANOS = TimeUnit.MINUTES.toNanos(15);

    /** They are renewed sooner where the server is not the primary, or cannot be sampled. */
    private static final long OTHER_CONNECTION_AGE_NANOS = TimeUnit.MINUTES.toNanos(5);

    /** With this many waiters the server may be running out of connections, so ours is not given up. */
    private static final int MANY_WAITERS = 10;

    private final EngineDriver driver;
    private final MemberPool pool;

    /** Keeps the members of a large fleet from all logging in again at once. */
    private final double shareOfAge = ThreadLocalRandom.current().nextDouble(0.75, 1);

    private final Clock clock;
    private @Nullable LockReader reader;
    private @Nullable Server lastServer;

    public MemberSampler(
            Endpoint endpoint, EngineDriver driver, Clock clock, ScheduledExecutorService timer, Executor lookups) {
        this.clock = clock;
        this.driver = driver;
        this.pool = new MemberPool(endpoint, driver, PasswordSource::configured, timer, lookups);
    }

    /** Reconnects at the next sample if the user, password or TLS has changed. The address stays the same. */
    public void setEndpoint(Endpoint endpoint) {
        pool.setEndpoint(endpoint);
    }

    /** Returns or throws at the timeout at the latest, with at most one attempt to log in. */
    public Sample sample(SampleRequest request) throws SampleFailure {
        Deadline deadline = Deadline.after(request.timeout(), clock);
        Sample sample;
        try (MemberPool.Loan loan = pool.borrow(deadline)) {

            sample = readerFor(loan).read(loan.connection(), request);
        } catch (SQLException | RuntimeException | Error e) {
            SampleFailure failure = new ErrorClassifier(e, deadline, driver, pool).failure();
            boolean tableFull = failure.problems().get(0).reason() == Problem.Reason.LOCK_TABLE_FULL;
            // After an unchecked exception the driver may be halfway through an answer.
            if (!(e instanceof SQLException) || (isConnectionOld(false) && !tableFull)) {
                pool.disconnect();
            }
            throw failure;
        } catch (SampleFailure blind) {
            if (isConnectionOld(false)) {
                pool.disconnect();
            }
            throw blind;
        }
        boolean primary = sample.server().primary();
        boolean roleChanged = lastServer != null && lastServer.primary() != primary;
        lastServer = sample.server();
        if ((roleChanged || isConnectionOld(primary)) && !isStrained(sample)) {
            pool.disconnect();
        }
        return sample;
    }

    /** Only for {@code check}, right after a sample. Empty if the member cannot be asked: the sample says why. */
    public List<String> remarks(Duration timeout, int membersConfigured) {
        try (MemberPool.Loan loan = pool.borrow(Deadline.after(timeout, clock))) {

            return readerFor(loan).remarks(loan.connection(), pool.endpoint(), membersConfigured);
        } catch (SQLException e) {
            return List.of();
        }
    }

    private LockReader readerFor(MemberPool.Loan loan) {
        if (loan.isNew() || reader == null) {
            reader = driver.newReader(clock, reader);
        }
        return reader;
    }

    private boolean isConnectionOld(boolean primary) {
        return pool.socket().map(ConnectionSocket::ageNanos).orElse(0L)
                > shareOfAge * (primary ? PRIMARY_CONNECTION_AGE_NANOS : OTHER_CONNECTION_AGE_NANOS);
    }

    /** Whether a new connection might be refused, as it is once PostgreSQL's lock table is full. */
    private static boolean isStrained(Sample sample) {
        long capacity = sample.server().lockTableCapacity();
        return sample.waits().size() >= MANY_WAITERS
                || (capacity > 0 && (sample.holdCount() > capacity / 2 || sample.isTruncated()))
                || sample.problems().stream().anyMatch(problem -> problem.reason() == Problem.Reason.LOCK_TABLE_FULL);
    }

    /** The TLS of the latest connection, in words. */
    public String transport() {
        return pool.socket().map(ConnectionSocket::describeTls).orElse("not connected");
    }

    /** May be called from any thread. A sample that is under way fails at once. */
    @Override
    public void close() {
        pool.close();
    }
}
