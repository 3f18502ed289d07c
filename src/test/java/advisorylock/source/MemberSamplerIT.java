package advisorylock.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Launchers;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.source.postgres.PostgresDriver;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The sampler on a real server, with a clock that can be put forward and a reader into which bugs can be planted. */
class MemberSamplerIT {
    private final Server server = Launchers.first(Engine.POSTGRESQL).shared();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final AtomicLong skippedNanos = new AtomicLong();
    private final Queue<Runnable> bugs = new ArrayDeque<>();
    private final Settings.Cluster cluster = loadCluster();
    private final SampleRequest request = new SampleRequest(Wait.LIMIT, 1000, cluster.rules(), false, List.of());
    private final MemberSampler sampler = new MemberSampler(
            cluster.members().get(0),
            new WatchedDriver(),
            () -> SystemClock.INSTANCE.nowNanos() + skippedNanos.get(),
            timer,
            timer);
    private int connections;

    private Settings.Cluster loadCluster() {
        Path file = Scratch.file("exporter.conf", Configs.fast(server.cluster("db")));
        return Unchecked.get(new SettingsLoader(file, Map.of(), null)::load)
                .clusters()
                .get(0);
    }

    @AfterEach
    void close() {
        sampler.close();
        timer.shutdownNow();
        server.close();
    }

    @Test
    void connectionToAPrimaryIsKeptAndThenRenewedWithinFifteenMinutes() throws SampleFailure {
        assertThat(connectionsAfterMinutes(0)).isOne();
        assertThat(connectionsAfterMinutes(9)).isOne();
        assertThat(connectionsAfterMinutes(15)).isEqualTo(2);
    }

    private int connectionsAfterMinutes(int minutes) throws SampleFailure {
        skippedNanos.set(TimeUnit.MINUTES.toNanos(minutes));
        sampler.sample(request);
        sampler.sample(request);
        return connections;
    }

    @Test
    void bugIsTheExportersOwnFaultAndItsMessageIsNotRepeated() throws SampleFailure {
        RuntimeException exception = new IllegalStateException("row-secret");
        Error error = new StackOverflowError("row-secret");
        bugs.add(() -> {
            throw exception;
        });
        bugs.add(() -> {
            throw error;
        });

        for (Throwable bug : List.of(exception, error)) {
            SampleFailure failure = catchThrowableOfType(SampleFailure.class, () -> sampler.sample(request));
            assertThat(failure.getCause()).isSameAs(bug);
            Problem problem = failure.problems().get(0);
            assertThat(problem.reason()).isEqualTo(Problem.Reason.OTHER);
            assertThat(problem.toString())
                    .contains("bug in the exporter", bug.getClass().getName())
                    .doesNotContain("secret", "server's log");
        }
        assertThat(sampler.sample(request).server().primary()).isTrue();
        assertThat(connections).isEqualTo(3);
    }

    private final class WatchedDriver implements EngineDriver {
        private final EngineDriver real = new PostgresDriver();

        @Override
        public LockReader newReader(Clock clock, LockReader previous) {
            connections++;
            LockReader reader = real.newReader(clock, null);
            return (connection, asked) -> {
                Optional.ofNullable(bugs.poll()).ifPresent(Runnable::run);
                return reader.read(connection, asked);
            };
        }

        @Override
        public Driver jdbcDriver() throws SQLException {
            return real.jdbcDriver();
        }

        @Override
        public String url(Endpoint endpoint) {
            return real.url(endpoint);
        }

        @Override
        public Properties properties(Endpoint endpoint) {
            return real.properties(endpoint);
        }

        @Override
        public Problem explain(SQLException error, Endpoint endpoint) {
            return real.explain(error, endpoint);
        }
    }
}
