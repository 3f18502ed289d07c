package advisorylock.source.mysql;

import static advisorylock.harness.Engine.MARIADB;
import static advisorylock.harness.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.lock.Sample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Many locks: what is kept past the limit, and what a sample costs while nothing changes. */
class ManyLocksIT {
    @OnServers({MYSQL, MARIADB})
    void pastTheLimitEveryHolderIsCountedExactlyAndTheLargestAreCut(Launcher launcher) {
        try (Server server = launcher.shared();
                DirectReader reader = new DirectReader(server)) {
            server.session("bulk")
                    .lock("oldest")
                    .lockRange(1_000_000, 20_000)
                    .lock("leader")
                    .lock("wanted");
            server.session("batch").lockRange(2_000_000, 3_000);
            for (int i = 0; i < 10; i++) {
                server.session("small").lockRange(100L * i, 5);
            }
            server.session("deploy").waitFor("wanted");

            for (int limit : new int[] {1_000, 1_000, 1_000, 1_000, 1_000, 100, 10_000}) {
                reader.maxLocks = limit;
                Sample sample = reader.sample();

                assertThat(sample.isTruncated()).isTrue();
                assertThat(sample.holdCount()).isEqualTo(23_053);
                assertThat(names(sample)).hasSizeBetween(limit - 1, limit).contains("leader", "wanted", "oldest");
                assertThat(sample.waits()).hasSize(1);
                assertThat(sample.held())
                        .filteredOn(locks ->
                                locks.session().identity().application().equals("small"))
                        .hasSize(10)
                        .allMatch(locks -> locks.acquisitions().size() == 5 && locks.omitted() == 0);
            }
            reader.maxLocks = 23_053;
            assertThat(reader.sample().problems()).isEmpty();
        }
    }

    @OnServers({MYSQL, MARIADB})
    void steadyLocksAreNotSentAgainYetEveryChangeShowsAtOnce(Launcher launcher) {
        try (Server server = launcher.shared();
                DirectReader reader = new DirectReader(server)) {
            reader.sample();
            assertThat(reader.costOfASample("Questions"))
                    .as("statements on a quiet server")
                    .isEqualTo(2);

            List<Session> sessions = List.of(server.session("a"), server.session("b"));
            server.session("steady").lockRange(1_000, 1_000).lock("é");
            Map<String, Session> holders = new HashMap<>();
            Random random = new Random(15);
            for (int round = 0; round < 40; round++) {
                Sample before = reader.sample();
                reader.sample();
                reader.sample();
                assertThat(reader.costOfASample("Bytes_sent")).isLessThan(5_000);

                // A release, a new lock, a retake and a hand-over all come up.
                String name = "job" + random.nextInt(4);
                Session previous = holders.remove(name);
                if (previous != null) {
                    previous.unlock(name);
                }
                if (previous == null || random.nextBoolean()) {
                    holders.put(name, sessions.get(random.nextInt(2)).lock(name));
                }

                Sample after = reader.sample();
                assertThat(acquisitions(after)).isNotEqualTo(acquisitions(before));
                assertThat(names(after)).hasSize(1_001 + holders.size()).containsAll(holders.keySet());
            }
        }
    }

    private static List<List<Object>> acquisitions(Sample sample) {
        return sample.held().stream()
                .map(locks -> List.<Object>of(locks.session().id(), locks.acquisitions()))
                .toList();
    }

    private static List<String> names(Sample sample) {
        return sample.held().stream()
                .flatMap(locks -> locks.acquisitions().stream())
                .map(lock -> lock.key().name())
                .toList();
    }
}
