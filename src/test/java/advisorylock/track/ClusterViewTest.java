package advisorylock.track;

import static advisorylock.lock.FakeMember.claim;
import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Evidence;
import advisorylock.lock.FakeMember;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.Problem;
import advisorylock.lock.SessionLocks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ClusterViewTest {
    private static final String RULES =
            "locks = [{ name = noise, key = 1, kind = ignore }, { name = local, key = 2, per-member = true }]";

    private final FakeMember a = new FakeMember("a", RULES);
    private final FakeMember b = new FakeMember("b", a).becomes("b", 1, false);

    private Map<String, Set<DatabaseKey>> duplicated() {
        return a.cluster().duplicated();
    }

    private void holdForTwoSamples() {
        a.sample(0, held(idle(1), 0, 1, 7)).sample(10, held(idle(1), 0, 1, 7, 8));
    }

    @Test
    void aRestartInterruptsHoldsSeenTwiceAndCarriesNoAge() {
        holdForTwoSamples();
        a.fail().becomes("a", 2, true).sample(30, held(idle(1), 0, 7));
        assertThat(a.state().interruptions().counts()).isEqualTo(Map.of("unnamed", 1L));
        assertThat(a.unnamed().ages().observed()).isZero();
    }

    @Test
    void anOutageAloneInterruptsNothing() {
        holdForTwoSamples();
        b.sample(5).sample(15);
        assertThat(a.fail().sample(30).state().interruptions().counts()).isEmpty();
    }

    @Test
    void aFailoverCountsOnceThoughTheOldPrimaryComesBack() {
        holdForTwoSamples();
        b.sample(5).becomes("b", 1, true).sample(25);
        a.fail().fail().becomes("a", 2, false).sample(90);
        assertThat(a.eventTypes()).containsExactly("another_member_promoted", "ended");
        assertThat(a.state().interruptions().counts()).isEqualTo(Map.of("unnamed", 1L));
    }

    @Test
    void anotherPrimaryThatAlwaysWasOneIsNoFailover() {
        holdForTwoSamples();
        b.becomes("b", 1, true).sample(15);
        assertThat(a.fail().state().interruptions().counts()).isEmpty();
    }

    @Test
    void aMemberThatHasLeftCountsInTheFailoverToOneThatIsNew() {
        holdForTwoSamples();
        a.leave();
        FakeMember successor = new FakeMember("c", a).sample(30).sample(40);
        assertThat(a.state().interruptions().counts()).isEqualTo(Map.of("unnamed", 1L));
        assertThat(a.verdicts()).containsExactly("interrupted");
        assertThat(a.history()).extracting(EndedHold::endedBy).containsExactly(Event.EndedBy.INTERRUPTED);
        assertThat(successor.sample(400).history()).hasSize(1);
        assertThat(successor.sample(1000).cluster().departed()).isEmpty();
    }

    @Test
    void aReplicaThatLeavesInterruptsNothingAndKeepsItsAgesIfItComesBackSoon() {
        a.sample(0);
        b.sample(0, held(idle(1), 0, 7)).sample(10, held(idle(1), 0, 7)).leave();
        assertThat(a.sample(20).cluster().departed()).isEmpty();
        FakeMember back = new FakeMember("b", a).becomes("b", 1, false).sample(30, held(idle(1), 0, 7));
        assertThat(back.unnamed().ages().observed()).isEqualTo(seconds(30));
        assertThat(a.events).isEmpty();
    }

    @Test
    void anAddressThatLeadsToSeveralReplicasIsBalancedAndInterruptsNothing() {
        for (int turn = 0; turn < 3; turn++) {
            assertThat(b.report().problems()).isEmpty();
            b.becomes("replica " + turn % 2, 1, false)
                    .sample(1000 + turn * 20, held(idle(1), 0, 7))
                    .sample(1010 + turn * 20, held(idle(1), 0, 7));
        }
        assertThat(b.report().problems()).extracting(Problem::reason).containsExactly(Problem.Reason.BALANCED);
        assertThat(b.events).isEmpty();
        assertThat(b.sample(9000).report().problems()).isEmpty();
    }

    @Test
    void aReplicaThatRestartsBetweenTwoSamplesIsInterrupted() {
        b.sample(1000, held(idle(1), 0, 7)).sample(1010, held(idle(1), 0, 7));
        assertThat(b.becomes("b again", 1015, false).sample(1020).eventTypes())
                .contains("server_restarted_or_replaced");
    }

    @Test
    void aClusterOfReplicasHasNoPrimaryUnlessItSaysSo() {
        b.sample(0);
        assertThat(a.fail().cluster().problems()).isEmpty();
        assertThat(a.becomes("a", 1, false).sample(0).cluster().problems())
                .extracting(Problem::reason)
                .containsExactly(Problem.Reason.NO_PRIMARY);
        a.reload("clusters = [{ name = db, url = \"postgres://u@a\", replicas-only = true }]");
        assertThat(a.cluster().problems()).isEmpty();
    }

    @Test
    void aDuplicateIsLoggedOnceNamesBothHoldersAndIsRemembered() {
        for (int second = 10; second < 50; second += 10) {
            a.sample(second, held(idle(1), 5, 7, 8));
            b.sample(second + 1, held(idle(2), 5, 7));
        }
        assertThat(a.eventTypes()).containsExactly("duplicated", "duplicated");
        assertThat(List.of(a.verdicts(), b.verdicts())).containsOnly(List.of("duplicated"));
        a.sample(50);
        assertThat(duplicated()).isEmpty();
        assertThat(a.history())
                .extracting(ended -> ended.hold().firstKey().key().text())
                .containsExactly("7");
    }

    @Test
    void aHoldThatOutlastedADemotionCanBeLostAgain() {
        holdForTwoSamples();
        a.becomes("a", 1, false)
                .sample(20, held(idle(1), 0, 7))
                .becomes("a", 1, true)
                .sample(30, held(idle(1), 0, 7));
        assertThat(a.becomes("a", 35, true).sample(40).state().interruptions().counts())
                .isEqualTo(Map.of("unnamed", 2L));
    }

    @Test
    void removingOneOfTwoPrimariesAcrossARestartIsNoFailover() {
        b.becomes("b", 1, true).sample(0);
        holdForTwoSamples();
        FakeMember survivor = new FakeMember("b", RULES);
        survivor.tracker.restore(List.of(a.tracker.save()), 0);
        assertThat(survivor.sample(20).sample(30).events).isEmpty();
    }

    @Test
    void aDuplicateThatIsThenIgnoredLeavesNoRecord() {
        a.sample(10, held(idle(1), 5, 7));
        b.sample(11, held(idle(2), 5, 7));
        assertThat(a.reload("locks = [{ name = noise, key = 7, kind = ignore }]")
                        .sample(20)
                        .history())
                .isEmpty();
    }

    @Test
    void aDemotionInterruptsHoldsThatGoOn() {
        holdForTwoSamples();
        a.becomes("a", 1, false).sample(20, held(idle(1), 0, 7)).sample(30, held(idle(1), 0, 7));
        assertThat(a.eventTypes()).containsExactly("server_demoted");
        assertThat(a.unnamed().ages().observed()).isEqualTo(seconds(30));
    }

    @Test
    void aKeyHeldOnTwoServersAtOnceIsDuplicatedUnlessItsRuleAllowsThat() {
        a.sample(10, held(idle(1), 5, 1, 2, 7, 8));
        b.sample(12, held(idle(1), 5, 1, 2, 7, 9));
        assertThat(duplicated()).isEqualTo(Map.of("unnamed", Set.of(new DatabaseKey("app", Key.number(7)))));
    }

    @Test
    void aHandoverBetweenSamplesIsNoDuplicate() {
        a.sample(10, held(idle(1), 5, 7));
        b.sample(12, held(idle(1), 1, 7));
        assertThat(duplicated()).isEmpty();
    }

    @Test
    void oneServerUnderTwoNamesIsNoDuplicate() {
        a.sample(10, held(idle(1), 5, 7));
        b.becomes("a", 1, true).sample(10, held(idle(1), 5, 7));
        assertThat(duplicated()).isEmpty();
    }

    @Test
    void sharedHoldersAreNoDuplicate() {
        SessionLocks shared = claim(idle(1), Mode.SHARED, new Evidence(seconds(5), Evidence.UNBOUNDED, Set.of()), 7);
        a.sample(10, shared);
        b.sample(10, shared);
        assertThat(duplicated()).isEmpty();
    }
}
