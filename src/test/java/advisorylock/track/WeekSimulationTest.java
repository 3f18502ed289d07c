package advisorylock.track;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.inTransaction;
import static advisorylock.lock.FakeMember.refused;
import static advisorylock.lock.FakeMember.seconds;
import static advisorylock.lock.FakeMember.session;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Activity.State;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A week at the default interval, with a limit of 15 minutes. */
class WeekSimulationTest {
    private static final long INTERVAL = seconds(10);
    private static final long LIMIT = seconds(15 * 60);
    private static final long WEEK = seconds(7 * 24 * 3600);

    private final FakeMember member = new FakeMember("unnamed.max-hold = 15m, detail.max-keys = 0");
    private final SamplingRounds rounds = new SamplingRounds(11, INTERVAL);
    private final Random random = new Random(5);

    @Test
    void samplesKeepTheAverageRateAndAreLessThanTwoIntervalsApart() {
        int count = 0;
        for (long now = rounds.nextAfter(0); now < WEEK; now = rounds.nextAfter(now), count++) {
            assertThat(rounds.nextAfter(now) - now).isBetween(1L, 2 * INTERVAL - 1);
        }
        assertThat(count).isEqualTo(WEEK / INTERVAL);
    }

    @Test
    void fixedRateJobsThatLeaveTheirKeyFreeAFifthOfTheTimeAreNeverOverdue() {
        long[] periods = LongStream.concat(
                        LongStream.of(1, 2, 5, 10, 15, 20, 30, 50, 60, 120, 300).map(FakeMember::seconds),
                        random.longs(14, seconds(1), seconds(300)))
                .toArray();
        long[] phases = random.longs(periods.length, 0, seconds(300)).toArray();
        long sightings = 0;
        for (long now = rounds.nextAfter(0); now < WEEK; now = rounds.nextAfter(now)) {
            List<SessionLocks> running = new ArrayList<>();
            for (int job = 0; job < periods.length; job++) {
                long into = (now + phases[job]) % periods[job];
                if (into < periods[job] * 4 / 5) {
                    // Every other job is idle while it holds its key, which proves its age.
                    running.add(held(session(job + 1, State.IDLE, "", now), job % 2 == 0 ? into / seconds(1) : 0, job));
                }
            }
            member.sampleAt(now, running.toArray(SessionLocks[]::new));
            sightings += running.size();
        }
        assertThat(sightings).isGreaterThan(1_000_000);
        assertThat(member.events).isEmpty();
    }

    @Test
    void everyLeakThatIsEverIdleOrWantedIsOverdueWithinFourIntervalsOfItsLimit() {
        int leaks = 0;
        long previous = 0;
        long now = rounds.nextAfter(0);
        for (long sample = 1; now < WEEK; leaks++) {
            long leakedAt = now - random.nextLong(now - previous);
            long hintAt = leakedAt + random.nextLong(LIMIT - 8 * INTERVAL);
            boolean wasIdle = false;
            for (; member.events.isEmpty(); now = rounds.nextAfter(now), sample++) {
                boolean hint = now >= hintAt;
                member.waits = hint && leaks % 3 == 1
                        ? List.of(new Wait(
                                idle(2), new Wait.ForKey(Key.number(7), Mode.EXCLUSIVE), "try " + sample, 0, true))
                        : List.of();
                member.refusals = hint && leaks % 3 == 2 ? List.of(refused(2, sample, Key.number(7))) : List.of();
                boolean idleOnce = hint && leaks % 3 == 0 && !wasIdle;
                wasIdle |= idleOnce;
                member.sampleAt(now, idleOnce ? held(idle(1), 0, 7) : inTransaction(1, sample, 7));
                assertThat(now - leakedAt)
                        .isLessThan(LIMIT + 4 * INTERVAL)
                        .isGreaterThan(member.events.isEmpty() ? -1 : LIMIT);
            }
            member.sampleAt(now).events.clear();
            // The next leak falls anywhere between two samples, so it may be seen almost two intervals late.
            previous = now;
            now = rounds.nextAfter(now);
        }
        assertThat(leaks).isGreaterThan(600);
    }
}
