package advisorylock.report;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.inTransaction;
import static advisorylock.lock.FakeMember.seconds;
import static advisorylock.lock.FakeMember.session;
import static advisorylock.lock.FakeMember.waiting;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Evidence;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.SessionLocks;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SuggestionTest {
    private static final String RULES = "locks = [{ name = typo, key = 99 }]\n";

    private final FakeMember member = new FakeMember(RULES);

    private String suggest() {
        return member.tracker.suggestRules(member.tracker.report(member.fleet().atNanos()));
    }

    private static SessionLocks named(long pid, String name) {
        Evidence evidence = new Evidence(seconds(2), Evidence.UNBOUNDED, Set.of(Evidence.Fact.SESSION_SCOPED));
        return new SessionLocks(
                idle(pid),
                Mode.EXCLUSIVE,
                List.of(new Acquisition(Key.named(Key.Form.FOLDED_NAME, name))),
                0,
                taken -> evidence);
    }

    private void runWorkloads(int from, int to) {
        for (int i = from; i < to; i++) {
            member.waits = List.of(waiting(9, 7, Mode.EXCLUSIVE, i * 10L));
            member.sample(
                    i * 10L,
                    held(session(1, State.IDLE, "", 1, "scheduler"), i * 10L, 7),
                    held(session(2, State.IDLE, "", i, "worker ${X}\"\n"), 0, 1000 + i / 20),
                    inTransaction(3, i, 8),
                    named(4, "tenant:" + i + ":sync"));
        }
    }

    @Test
    void pastedSuggestionsNameEveryHealthyKeyAndLeaveALeakUnnamed() {
        runWorkloads(0, 400);
        assertThat(member.verdicts()).contains("blocking 7");
        String suggested = suggest();
        assertThat(suggested)
                .contains(
                        "{ name = \"scheduler_leader\", key = \"7\", database = \"app\", kind = leader }",
                        "key = \"8\", database = \"app\", max-hold = 5m, scope = transaction }",
                        "key = \"tenant:*\", max-hold = 5m }",
                        "user = \"alice\"",
                        "max-hold = 15m, severity = warning }",
                        "A leaked lock looks the same")
                .endsWith("#   typo\n");
        member.reload(RULES + suggested);
        runWorkloads(400, 800);
        assertThat(member.verdicts()).isEmpty();
        assertThat(member.unnamed().holders()).isZero();
        assertThat(suggest()).contains("nothing to suggest");
        assertThat(member.sample(8000, held(idle(5), 0, 55))
                        .sample(12_000, held(idle(5), 4000, 55))
                        .verdicts())
                .containsExactly("forgotten 55");
    }

    @Test
    void aJobsKeyThatHasLeakedGetsNoLeaderRule() {
        IntStream.range(0, 5)
                .forEach(run -> member.sample(run * 20L, held(idle(1), 1, 7)).sample(run * 20L + 10));
        member.sample(100, held(idle(1), 1, 7)).sample(5000, held(idle(1), 4901, 7));
        assertThat(suggest()).contains("looks like a leak").doesNotContain("locks +=");
    }

    @Test
    void aLongJobThatIsRunningIsNoLeader() {
        IntStream.range(0, 5)
                .forEach(
                        run -> member.sample(run * 1000L, held(idle(1), 600, 7)).sample(run * 1000L + 10));
        member.sample(6000, held(idle(1), 360, 7));
        assertThat(suggest()).contains("key = \"7\"", "max-hold = 1h").doesNotContain("kind = leader");
    }

    @Test
    void aLeakInAFamilyOfJobsAndASessionsManyLeaksGetNoLeaderRule() {
        IntStream.range(0, 100).forEach(i -> member.sample(i * 10L, held(idle(1), 0, 1000 + i)));
        for (int i = 1; i <= 60; i++) {
            member.sample(
                    1000 + i * 10L,
                    held(idle(1), 0, 1017),
                    held(
                            session(2, State.IDLE, "", 1, "other"),
                            0,
                            LongStream.range(0, Math.min(i, 20)).toArray()));
        }
        assertThat(suggest())
                .contains("No rule for key \"1017\"", "No rule for key \"0\"")
                .doesNotContain(", kind = leader");
    }

    @Test
    void aLeakThatWasEndedDoesNotSetTheLimitButAJobThatIsAlwaysLongDoes() {
        IntStream.range(0, 5)
                .forEach(run -> member.sample(
                                run * 20_000L, held(idle(1), run == 0 ? 14_000 : 1, 7), held(idle(2), 7000, 8))
                        .sample(run * 20_000L + 10));
        assertThat(suggest())
                .contains(
                        "key = \"7\", database = \"app\", max-hold = 5m",
                        "treats those as leaks",
                        "key = \"8\", database = \"app\", max-hold = 8h");
    }

    @Test
    void whatIsLearntStaysBounded() {
        IntStream.range(0, 5000)
                .forEach(i -> member.sample(i, held(session(i + 1, State.IDLE, "", 1, "pod " + i), 0, i + 100)));
        assertThat(member.tracker.save().usage().families()).hasSize(1000);
        assertThat(FakeMember.settings(RULES + suggest()).ruleCount()).isEqualTo(101);
    }
}
