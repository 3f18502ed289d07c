package advisorylock.daemon;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Wait;
import advisorylock.lock.FakeMember;
import advisorylock.storage.StateFile;
import advisorylock.storage.StateSaver;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ten members with 100,000 locks each. */
class StateSaveSchedulerTest {
    private static final long LOCKS = 100_000;

    private final List<FakeMember> members = new ArrayList<>();

    @AutoClose
    private final Threads threads = new Threads();

    @TempDir
    private Path directory;

    @BeforeEach
    void takeLocks() {
        members.add(new FakeMember("unnamed.max-hold = 24h"));
        for (int i = 1; i < 10; i++) {
            members.add(new FakeMember("member" + i, members.get(0)));
        }
        sampleAll(0);
        sampleAll(10);
    }

    @Test
    void samplesAndReportsGoOnWhileASaveIsBlocked() throws Exception {
        StateFile file = new StateFile(directory);
        ScheduledExecutorService executor = threads.newSingle("saver");
        Thread saver = executor.submit(Thread::currentThread).get();
        StateSaveScheduler keeper =
                new StateSaveScheduler(members.get(0).tracker::save, () -> 0, executor, file, Duration.ofSeconds(10));
        CompletableFuture<Void> saving;
        // A save takes the file's monitor, so holding that stands for a disk that hangs.
        synchronized (file) {
            saving = keeper.saveForTheLastTime();
            Wait.patiently().until(() -> saver.getState() == Thread.State.BLOCKED && isIn(saver, StateFile.class));
            sampleAll(20);
            assertThat(members).allMatch(member -> member.state().health().attempts() == 3);
            assertThat(saving).isNotDone();
        }
        saving.get();
        assertThat(keeper.lastSaveSuccessful()).isTrue();
        assertThat(file.load(cluster -> true).orElseThrow().members()).hasSize(10);
    }

    @Test
    void aQuietFleetIsNotWrittenAgain() throws IOException {
        StateSaver saver = new StateSaver(new StateFile(directory));
        int saves = 0;
        for (int second = 20; second < 320; second += 10) {
            sampleAll(second);
            saves += saver.saveIfNeeded(members.get(0).tracker.save(), seconds(second), seconds(10)) ? 1 : 0;
        }
        assertThat(saves).isOne();
    }

    private static boolean isIn(Thread thread, Class<?> type) {
        return Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(type.getName()));
    }

    private void sampleAll(long second) {
        for (int i = 0; i < members.size(); i++) {
            members.get(i)
                    .sample(
                            second,
                            held(
                                    idle(1),
                                    60 + second,
                                    LongStream.range(i * LOCKS, (i + 1) * LOCKS).toArray()));
        }
    }
}
