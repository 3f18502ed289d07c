package advisorylock.storage;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.refused;
import static advisorylock.lock.FakeMember.seconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Activity;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Engine;
import advisorylock.lock.Evidence;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.SqlText;
import advisorylock.report.TrackerState;
import advisorylock.track.Ages;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateTest {
    private static final String RULES =
            "locks = [{ name = job, key = 7, max-hold = 1m }, { name = noise, key = 123456789, kind = ignore }]";
    private static final Path FIRST_FORMAT = Path.of("src/test/resources/storage/state-1.json");

    private final FakeMember first = new FakeMember(RULES);

    @TempDir
    Path directory;

    private static SessionLocks busy(long second, long... keys) {
        Activity activity = new Activity(
                State.IDLE,
                "",
                Activity.NO_TRANSACTION_AGE,
                second + 1,
                new SqlText("UPDATE t SET a = 'planted'", Engine.POSTGRESQL));
        return held(new Session(1, 1, 1, null, idle(1).identity(), activity), 0, keys);
    }

    private static SessionLocks mysqlName() {
        Evidence evidence = new Evidence(0, Evidence.UNBOUNDED, Set.of(Evidence.Fact.SESSION_SCOPED));
        return new SessionLocks(
                idle(4),
                Mode.EXCLUSIVE,
                List.of(new Acquisition(Key.named(Key.Form.CUT_NAME, "nächtlich"), 3, 9)),
                0,
                taken -> evidence);
    }

    /** Two minutes of a busy leak with a poller, beside an ignored key, a name, and an overdue hold that ends. */
    private FakeMember watchIncident() {
        first.sample(990, held(idle(3), 9000, 8));
        for (int second = 1000; second <= 1140; second += 10) {
            first.refusals = List.of(refused(2, second, Key.number(7)));
            first.sample(second, busy(second, 7, 123456789), mysqlName());
        }
        return first;
    }

    private static String text(FakeMember member) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        StateFormat.write(member.tracker.save(), bytes);
        return bytes.toString(UTF_8);
    }

    private static FakeMember restoredFrom(String... states) throws IOException {
        List<TrackerState> read = new ArrayList<>();
        for (String state : states) {
            read.add(StateFormat.read(new ByteArrayInputStream(state.getBytes(UTF_8)), cluster -> true));
        }
        FakeMember member = new FakeMember(RULES);
        member.tracker.restore(read, 0);
        return member;
    }

    /** The sample must never be changed: a new format gets a sample of its own. */
    @Test
    void theFirstFormatOpensWhole() throws IOException {

        FakeMember next = restoredFrom(Files.readString(FIRST_FORMAT)).sample(1200, busy(1200, 7), mysqlName());
        assertThat(List.of(next.totals("job"), next.unnamed()))
                .allMatch(totals -> totals.ages().observed() == seconds(200));
        assertThat(next.verdicts()).containsExactly("forgotten", "blocking");
        assertThat(next.groups().get(0).history().firstStatement()).hasToString("UPDATE t SET a = ?");
        assertThat(next.history())
                .extracting(ended -> ended.hold().ages().observed())
                .containsExactly(seconds(9000));
        assertThat(next.tracker.suggestRules(next.tracker.report(seconds(1200))))
                .contains("key \"8\"", "2h 30m");
        assertThat(next.events).isEmpty();
    }

    @Test
    void aStateSurvivesBeingReadAndSavedAgain() throws IOException {
        String saved = text(watchIncident());
        assertThat(text(restoredFrom(saved))).hasSameSizeAs(saved);
    }

    @Test
    void itHasNoLiteralAndNoIgnoredKey() throws IOException {
        TrackerState state = watchIncident().tracker.save();
        assertThat(text(first)).contains("UPDATE t").doesNotContain("planted");
        assertThat(state.members().get(0).locks().groups())
                .extracting(group -> group.policy().name())
                .containsExactly("job", "unnamed");
        first.reload("locks = [{ name = noise, key = 8, kind = ignore }]");
        assertThat(first.tracker.save().history()).isEmpty();
        assertThat(first.tracker.save().usage().families()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {-86_400, 0, 86_400})
    void theTwoExportersClocksNeedNotAgree(long skewSeconds) throws IOException {
        first.skewNanos = seconds(skewSeconds);
        FakeMember next = restoredFrom(text(watchIncident())).sample(1200, busy(1200, 7));
        assertThat(next.totals("job").ages()).isEqualTo(new Ages(0, seconds(200), seconds(210)));
    }

    @Test
    void aRestartedServerInterruptsTheHoldAndPassesNoAgeOn() throws IOException {
        FakeMember next = restoredFrom(text(watchIncident()))
                .becomes("a:5432", 1150, true)
                .sample(1200, busy(1200, 7));
        assertThat(next.totals("job").ages().observed()).isZero();
        assertThat(next.state().interruptions().counts()).containsEntry("job", 1L);
    }

    @Test
    void aReusedPidAndAServerClockThatWentBackPassNoAgeOn() throws IOException {
        String saved = text(watchIncident());
        Session successor = new Session(1, 1, 2, null, idle(1).identity(), idle(1).activity());
        assertThat(restoredFrom(saved)
                        .sample(1200, held(successor, 0, 7))
                        .totals("job")
                        .ages()
                        .observed())
                .isZero();
        assertThat(restoredFrom(saved)
                        .sample(500, busy(500, 7))
                        .totals("job")
                        .ages()
                        .observed())
                .isZero();
    }

    @Test
    void aPeerThatHasJustStartedDoesNotOverruleOneThatKnowsMore() throws IOException {
        String old = text(watchIncident());
        String young = text(new FakeMember(RULES).sample(1150, busy(1150, 7)).sample(1160, busy(1160, 7)));
        assertThat(restoredFrom(young, old)
                        .sample(1200, busy(1200, 7))
                        .totals("job")
                        .ages()
                        .observed())
                .isEqualTo(seconds(200));
        String sawRetake = text(
                new FakeMember(RULES).sample(1145).sample(1150, busy(1150, 7)).sample(1160, busy(1160, 7)));
        assertThat(restoredFrom(old, sawRetake)
                        .sample(1200, busy(1200, 7))
                        .totals("job")
                        .ages()
                        .observed())
                .isEqualTo(seconds(50));
        assertThat(restoredFrom(old, old).history()).hasSize(1);
    }

    @Test
    void aStaleFileDoesNotReviveAHoldThatAPeerSawEnd() throws IOException {
        String stale = text(watchIncident());
        String peer = text(first.sample(1150));
        assertThat(restoredFrom(stale, peer)
                        .sample(9000, busy(9000, 7))
                        .totals("job")
                        .ages()
                        .observed())
                .isZero();
    }

    @Test
    void anyCutOrChangedByteIsRefusedOrReadWithoutAnotherError() throws IOException {
        byte[] whole = text(watchIncident()).getBytes(UTF_8);
        Random random = new Random(4);
        for (int i = 0; i < 2000; i++) {
            byte[] cut = Arrays.copyOf(whole, random.nextInt(whole.length));
            assertThatThrownBy(() -> StateFormat.read(new ByteArrayInputStream(cut), cluster -> true))
                    .isInstanceOf(StreamCorruptedException.class);
            byte[] changed = whole.clone();
            changed[random.nextInt(whole.length)] = (byte) random.nextInt(128);
            try {
                assertThat(restoredFrom(new String(changed, UTF_8))
                                .sample(1200, busy(1200, 7))
                                .report()
                                .isUp())
                        .isTrue();
            } catch (StreamCorruptedException e) {
                assertThat(e).hasMessageMatching("it is damaged|a newer release.*");
            }
        }
    }

    @Test
    void aFileIsPrivateAndOneThatCannotBeReadIsSetAside() throws IOException {
        StateFile file = new StateFile(directory.resolve("new"));
        assertThat(file.load(cluster -> true)).isEmpty();
        file.save(watchIncident().tracker.save());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.path())))
                .isEqualTo("rw-------");
        Files.writeString(file.path(), "{\"version\":2}");
        assertThatThrownBy(() -> file.load(cluster -> true)).hasMessageContaining("newer release");
        file.save(first.tracker.save());
        try (Stream<Path> files = Files.list(directory.resolve("new"))) {
            assertThat(files.filter(path -> !path.equals(file.path())))
                    .singleElement()
                    .satisfies(aside -> assertThat(aside).hasContent("{\"version\":2}"));
        }
    }

    @Test
    void aQuietMemberIsSavedOnlyWhenAHoldBeginsToLastOrEnds() throws IOException {
        StateSaver saver = new StateSaver(new StateFile(directory));
        List<Integer> saves = new ArrayList<>();
        for (int second = 0; second < 3000; second += 10) {
            first.sample(second, second < 2000 ? new SessionLocks[] {held(idle(1), second, 9)} : new SessionLocks[0]);
            if (saver.saveIfNeeded(first.tracker.save(), seconds(second), seconds(10))) {
                saves.add(second);
            }
        }
        assertThat(saves).containsExactly(0, 10, 2000);
    }

    @Test
    void manyHealthyLocksThatKeepChangingAreSavedSeldomButAnOverdueOneAtOnce() throws IOException {
        StateFile file = new StateFile(directory);
        StateSaver saver = new StateSaver(file);
        FakeMember member = new FakeMember("");
        int saves = 0;
        for (int second = 0; second < 600; second += 10) {
            member.sample(
                    second,
                    held(idle(1), 0, LongStream.range(second, second + 200_000).toArray()));
            saves += saver.saveIfNeeded(member.tracker.save(), seconds(second), seconds(10)) ? 1 : 0;
        }
        assertThat(saves * Files.size(file.path())).isBetween(600 * 8_192L, 600 * 20_000L);

        member.reload("unnamed.max-hold = 1m");
        assertThat(saver.saveIfNeeded(member.tracker.save(), seconds(591), seconds(10)))
                .isTrue();
    }
}
