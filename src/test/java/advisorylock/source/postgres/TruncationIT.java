package advisorylock.source.postgres;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.source.postgres.Sampler.locksOf;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.Sample;
import advisorylock.lock.SessionLocks;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Past the limit, totals stay exact and only the largest holders lose keys. */
class TruncationIT {
    @OnServers(POSTGRESQL)
    void largestHoldersAreCutFirstAndKeepTheSameKeysAndThoseWithWaiters(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session small = server.session("small").lockRange(1, 10);
            Session medium = server.session("medium").lockRange(1_000, 400);
            Session large = server.session("large").lockRange(10_000, 3_000);
            Sampler sampler = new Sampler(server);

            int[][] limitAndSizes = {
                {3_410, 10, 400, 3_000}, {1_000, 10, 400, 590}, {410, 10, 200, 200}, {15, 5, 5, 5}, {1, 1, 1, 1}
            };
            for (int[] expected : limitAndSizes) {
                sampler.maxLocks = expected[0];
                Sample sample = sampler.sample();
                assertThat(Stream.of(small, medium, large)
                                .map(holder ->
                                        locksOf(holder, sample).acquisitions().size()))
                        .containsExactly(expected[1], expected[2], expected[3]);
                assertThat(sample.holdCount()).isEqualTo(3_410);
                assertThat(sample.isTruncated()).isEqualTo(expected[0] < 3_410);
            }

            sampler.maxLocks = 1_000;
            Set<Acquisition> before =
                    new HashSet<>(locksOf(large, sampler.sample()).acquisitions());
            Acquisition leftOut = Stream.iterate(10_000, key -> key + 1)
                    .map(key -> new Acquisition(Key.number(key)))
                    .filter(key -> !before.contains(key))
                    .findFirst()
                    .orElseThrow();
            large.lockRange(20_000, 10);
            server.session("deploy").waitFor(leftOut.key().text());

            SessionLocks after = locksOf(large, sampler.sample());
            assertThat(after.count()).isEqualTo(3_010);
            assertThat(after.acquisitions()).contains(leftOut).doesNotHaveDuplicates();
            assertThat(after.acquisitions()).filteredOn(before::contains).hasSizeGreaterThanOrEqualTo(580);
        }
    }

    @OnServers(POSTGRESQL)
    void changeOfOneKeyInALargeHolderIsSeenAndLeavesEarlierSamplesAlone(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session holder = server.session("grid")
                    .execute(
                            "SELECT count(pg_advisory_lock(a, b)) FROM generate_series(1, 20) a, generate_series(1, a - 1) b");
            Sampler sampler = new Sampler(server);
            List<Acquisition> first = locksOf(holder, sampler.sample()).acquisitions();
            List<Acquisition> copy = List.copyOf(first);
            assertThat(locksOf(holder, sampler.sample()).acquisitions())
                    .hasSize(190)
                    .isEqualTo(first);

            holder.lock("1,2").unlock("2,1");

            assertThat(locksOf(holder, sampler.sample()).acquisitions())
                    .contains(new Acquisition(Key.pair(1, 2)))
                    .doesNotContain(new Acquisition(Key.pair(2, 1)));
            assertThat(first).isEqualTo(copy);
        }
    }

    @OnServers(POSTGRESQL)
    void millionLocksAreCountedExactlyWithoutATemporaryFile(Launcher launcher) {
        try (Server server = launcher.start("max_locks_per_transaction=3400", "temp_file_limit=0", "work_mem=1GB")) {
            server.session("leak").execute("SELECT count(pg_advisory_lock(n)) FROM generate_series(1, 1000001) n");
            server.execute("ALTER ROLE lock_exporter SET work_mem = '4MB'");

            Sample sample = new Sampler(server).sample();

            assertThat(sample.holdCount()).isEqualTo(1_000_001);
            assertThat(sample.held().get(0).acquisitions()).hasSize(200_000);
            assertThat(sample.server().lockTableCapacity()).isEqualTo(3_400 * 310);
            assertThat(sample.server().maxConnections()).isEqualTo(300);
        }
    }
}
