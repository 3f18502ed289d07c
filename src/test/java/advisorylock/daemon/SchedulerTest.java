package advisorylock.daemon;

import static advisorylock.lock.FakeMember.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.track.SamplingRounds;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final long MILLISECOND = 1_000_000;
    private static final long INTERVAL = seconds(10);

    @AutoClose
    private final SimulatedTime time = new SimulatedTime();

    private final SamplingRounds rounds = new SamplingRounds(7, INTERVAL);
    private final Scheduler scheduler = new Scheduler(time, time, time, rounds);

    private final class FakeJob implements Scheduler.Job {
        final List<Long> starts = new ArrayList<>();
        long takesNanos = MILLISECOND / 2;
        boolean succeeds = true;

        @Override
        public boolean attempt() {
            starts.add(time.nowNanos());
            time.sleep(takesNanos);
            return succeeds;
        }

        void freezeFor(long nanos) {
            takesNanos = nanos;
            succeeds = false;
        }

        List<Long> gaps() {
            return IntStream.range(1, starts.size())
                    .mapToObj(i -> starts.get(i) - starts.get(i - 1))
                    .toList();
        }

        /** How long after each round's beginning it started. */
        List<Long> delays() {
            return starts.stream().map(start -> start - latestRound(start)).toList();
        }
    }

    @Test
    void newJobsStartAtOnceAndApartAndThenShareTheRounds() {
        List<FakeJob> jobs = start(3);
        time.advance(seconds(600));
        assertThat(jobs)
                .extracting(job -> job.starts.remove(0))
                .containsExactly(0L, 10 * MILLISECOND, 20 * MILLISECOND);
        for (FakeJob job : jobs) {
            assertThat(job.starts).hasSize(60);
            assertThat(job.delays()).allMatch(delay -> delay <= MILLISECOND);
            assertThat(job.gaps()).allMatch(gap -> gap < 2 * INTERVAL).anyMatch(gap -> gap < INTERVAL / 2);
        }
    }

    @Test
    void aRoundOfTwoHundredHealthyMembersTakesOneThreadAndTwoTicks() {
        start(200).forEach(job -> job.takesNanos = MILLISECOND / 4);
        time.advance(2 * INTERVAL);
        int ticks = time.timersRun;
        int threads = time.threadsStarted;
        time.advance(10 * INTERVAL);
        assertThat(time.threadsStarted - threads).isEqualTo(10);
        assertThat(time.timersRun - ticks).isEqualTo(20);
    }

    @Test
    void distantMembersGetTheThreadsThatTheyNeed() {
        List<FakeJob> jobs = startAndSettle(300);
        jobs.forEach(job -> job.takesNanos = 40 * MILLISECOND);
        time.advance(3 * INTERVAL);
        assertThat(jobs).allMatch(job -> job.starts.size() >= 2);
        assertThat(jobs).flatMap(FakeJob::delays).allMatch(delay -> delay < seconds(2));
        assertThat(time.mostThreads).isLessThan(20);
    }

    @Test
    void hundredsOfFrozenMembersHoldUpTheHealthyOnceAndForUnderASecond() {
        List<FakeJob> jobs = startAndSettle(420);
        jobs.subList(0, 400).forEach(job -> job.freezeFor(seconds(15)));
        time.advance(5 * INTERVAL);
        for (FakeJob healthy : jobs.subList(400, 420)) {
            assertThat(healthy.delays()).hasSize(5);
            assertThat(healthy.delays().get(0)).isLessThan(seconds(1));
            assertThat(healthy.delays().subList(1, 5)).allMatch(delay -> delay <= 10 * MILLISECOND);
        }
    }

    @Test
    void threadsAreBoundedAndSomeAreLeftForTheHealthy() {
        FakeJob healthy = startAndSettle(1).get(0);
        List<FakeJob> frozen = jobs(ElasticWorkQueue.MAX_THREADS + 100);
        frozen.forEach(job -> job.freezeFor(seconds(15)));
        scheduler.add(frozen);
        time.advance(5 * INTERVAL);
        assertThat(time.mostThreads).isEqualTo(ElasticWorkQueue.MAX_DOUBTFUL_THREADS + 1);
        assertThat(healthy.delays()).hasSize(5).containsOnly(0L);
        assertThat(frozen).noneMatch(job -> job.starts.isEmpty());
    }

    @Test
    void aSampleThatOverrunsSkipsItsTurn() {
        FakeJob slow = startAndSettle(1).get(0);
        slow.takesNanos = seconds(25);
        time.advance(seconds(600));
        assertThat(slow.gaps()).isNotEmpty().allMatch(gap -> gap > seconds(25));
        assertThat(slow.delays()).containsOnly(0L);
    }

    @Test
    void failedAttemptsStayAWholeIntervalApartAlsoWhenTheIntervalChanges() {
        FakeJob refused = start(1).get(0);
        refused.succeeds = false;
        time.advance(seconds(21));
        scheduler.setInterval(seconds(4));
        time.advance(seconds(8));
        assertThat(refused.gaps()).containsExactly(INTERVAL, INTERVAL, seconds(4), seconds(4));
    }

    @Test
    void aNewIntervalBringsASampleAtOnce() {
        FakeJob job = startAndSettle(1).get(0);
        scheduler.setInterval(seconds(1));
        time.advance(0);
        assertThat(job.starts).containsExactly(time.nowNanos());
        time.advance(seconds(20));
        assertThat(job.gaps()).hasSizeGreaterThan(18).allMatch(gap -> gap < seconds(2));
    }

    @Test
    void everyJobResumesAfterTheSystemRefusedThreads() {
        List<FakeJob> jobs = startAndSettle(60);
        time.threadLimit = 0;
        time.advance(3 * INTERVAL);
        assertThat(jobs).allMatch(job -> job.starts.isEmpty());

        time.threadLimit = 5;
        jobs.forEach(job -> job.freezeFor(seconds(2)));
        time.advance(3 * INTERVAL);
        assertThat(jobs).noneMatch(job -> job.starts.isEmpty());
    }

    @Test
    void aRemovedJobNeverRunsAgainEvenIfItWasRunning() {
        List<FakeJob> jobs = start(2);
        time.advance(0);
        jobs.forEach(scheduler::remove);
        time.advance(5 * INTERVAL);
        assertThat(jobs).extracting(job -> job.starts.size()).containsExactly(1, 0);
    }

    @Test
    void aJobThatThrowsIsTriedAgain() {
        List<Long> starts = new ArrayList<>();
        Scheduler.Job broken = () -> {
            starts.add(time.nowNanos());
            throw new StackOverflowError();
        };
        scheduler.add(List.of(broken));
        scheduler.start();
        try (CapturedLog log = new CapturedLog()) {
            time.advance(INTERVAL);
            assertThat(log.lines("internal error")).hasSize(2);
        }
        assertThat(starts).containsExactly(0L, INTERVAL);
    }

    private List<FakeJob> jobs(int count) {
        return Stream.generate(FakeJob::new).limit(count).toList();
    }

    private List<FakeJob> start(int count) {
        List<FakeJob> jobs = jobs(count);
        scheduler.add(jobs);
        scheduler.start();
        return jobs;
    }

    /** Returns between two rounds, with the attempts so far forgotten. */
    private List<FakeJob> startAndSettle(int count) {
        List<FakeJob> jobs = start(count);
        time.advance(2 * INTERVAL);
        jobs.forEach(job -> job.starts.clear());
        return jobs;
    }

    private long latestRound(long momentNanos) {
        long round = rounds.nextAfter(momentNanos - 2 * INTERVAL);
        while (rounds.nextAfter(round) <= momentNanos) {
            round = rounds.nextAfter(round);
        }
        return round;
    }
}
