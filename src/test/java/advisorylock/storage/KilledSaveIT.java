package advisorylock.storage;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Scratch;
import advisorylock.lock.FakeMember;
import advisorylock.report.TrackerState;
import com.fasterxml.jackson.core.JsonFactory;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KilledSaveIT {
    /** Saves the state that it finds, over and over. It writes a line after each save. */
    static final class Saver {
        public static void main(String[] arguments) throws IOException {
            StateFile file = new StateFile(Path.of(arguments[0]));
            TrackerState state = file.load(cluster -> true).orElseThrow();
            file.save(state);
            System.out.println();
            // It ends by itself if the test has gone.
            while (!System.out.checkError()) {
                file.save(state);
                System.out.println();
            }
        }
    }

    /** A hundred kills, in two halves side by side. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    @Execution(ExecutionMode.CONCURRENT)
    void aProcessThatIsKilledWhileItSavesAlwaysLeavesAWholeState(int seed) throws Exception {
        long[] keys =
                LongStream.range(0, 5_000).map(i -> i * 0x9E3779B97F4A7C15L).toArray();
        FakeMember member =
                new FakeMember("").sample(0, held(idle(1), 60, keys)).sample(10, held(idle(1), 70, keys));
        Path directory = Scratch.directory("state");
        StateFile file = new StateFile(directory);
        file.save(member.tracker.save());
        Random random = new Random(seed);
        int killedMidway = 0;
        for (int kill = 0; kill < 50; kill++) {
            Process saver = start(directory);
            try {
                assertThat(saver.getInputStream().read()).isEqualTo('\n');
                LockSupport.parkNanos(random.nextInt(10_000_000));
            } finally {
                saver.destroyForcibly().waitFor();
            }
            assertThat(file.load(cluster -> true)
                            .orElseThrow()
                            .members()
                            .get(0)
                            .locks()
                            .groups())
                    .singleElement()
                    .satisfies(group -> assertThat(group.acquisitions()).hasSize(keys.length));
            int files = directory.toFile().list().length;
            assertThat(files).as("the state, and at most one unfinished save").isBetween(1, 2);
            killedMidway += files - 1;
        }
        assertThat(killedMidway).isPositive();
    }

    private static Process start(Path directory) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "-cp",
                        "target/test-classes:target/classes:" + jarOf(JsonFactory.class),
                        Saver.class.getName(),
                        directory.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private static Path jarOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
