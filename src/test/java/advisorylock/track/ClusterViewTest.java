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
import advisorylock.lock.SessionLocks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ClusterViewTest {
    private static final String RULES =
            "locks = [{ name = noise, key = 1, kind = ignore }, { name = local, key = 2, per-member = true }]";

    private final FakeMember a = new FakeMember("a", RULES);
    private final FakeMember b = new FakeMember("b", RULES).becomes("b", 1, false);

    private Map<String, Set<DatabaseKey>> duplicated() {
        return DuplicateFinder.among(List.of(a.state().observation(), b.state().observation()));
    }

    private void holdForTwoSamples() {
        a.sample(0, held(idle(1), 0, 1, 7)).sample(10, held(idle(1), 0, 1, 7, 8));
    }

    @Test
    void aRestartInterruptsHoldsSeenTwiceAndCarriesNoAge() {
        holdForTwoSamples();
        a.fail().becomes("a", 2, true).sample(30, held(idle(1), 0, 7));
        assertThat(a.state().interrupted()).isEqualTo(Map.of("unnamed", 1L));
        assertThat(a.unnamed().ages().observed()).isZero();
    }

    @Test
    void anOutageAloneInterruptsNothing() {
        holdForTwoSamples();
        b.sample(5).sample(15);
        assertThat(a.fail(a, b).sample(30).state().interrupted()).isEmpty();
    }

    @Test
    void aFailoverCountsOnceThoughTheOldPrimaryComesBack() {
        holdForTwoSamples();
        b.sample(5).becomes("b", 1, true).sample(25);
        a.fail(a, b).fail(a, b).becomes("a", 2, false).sample(90);
        assertThat(a.eventTypes()).containsExactly(Event.Type.ANOTHER_MEMBER_PROMOTED);
        assertThat(a.state().interrupted()).isEqualTo(Map.of("unnamed", 1L));
    }

    @Test
    void anotherPrimaryThatAlwaysWasOneIsNoFailover() {
        holdForTwoSamples();
        b.becomes("b", 1, true).sample(15);
        assertThat(a.fail(a, b).state().interrupted()).isEmpty();
    }

    @Test
    void aDemotionInterruptsHoldsThatGoOn() {
        holdForTwoSamples();
        a.becomes("a", 1, false).sample(20, held(idle(1), 0, 7)).sample(30, held(idle(1), 0, 7));
        assertThat(a.eventTypes()).containsExactly(Event.Type.SERVER_DEMOTED);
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
