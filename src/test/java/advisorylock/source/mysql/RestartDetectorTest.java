package advisorylock.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Engine;
import advisorylock.lock.Evidence;
import advisorylock.lock.Server;
import org.junit.jupiter.api.Test;

class RestartDetectorTest {
    private final RestartDetector detector = new RestartDetector();

    /** A reading whose statement ran from one second of the server's clock to another. */
    private static Server reading(String id, long uptimeSeconds, long fromSecond, long toSecond) {
        Server.Boot boot = ServerStatus.boot(uptimeSeconds, fromSecond, toSecond);
        return new Server(Engine.MYSQL, "8.4.2", Server.Hosting.OTHER, id, boot, true, 0, 151);
    }

    @Test
    void aStalledStatementIsNoRestartAndDoesNotBlurTheTimeOfTheStart() {
        assertThat(detector.observe(reading("a", 100, 5_100, 5_107), false)).isFalse();
        assertThat(detector.observe(reading("a", 110, 5_110, 5_110), false)).isFalse();
        assertThat(detector.observe(reading("a", 127, 5_120, 5_127), false)).isFalse();

        assertThat(detector.server().boot()).isEqualTo(new Server.Boot(5_000_000_000L, 5_000_999_999L));
    }

    @Test
    void aRestartOneSecondAfterTheStartIsSeenHereAndByAnotherProcess() {
        detector.observe(reading("a", 0, 5_000, 5_000), false);
        Server saved = detector.server();
        Server restarted = reading("a", 60, 5_061, 5_061);

        assertThat(saved.isContinuedBy(restarted)).isFalse();
        assertThat(detector.observe(restarted, false)).isTrue();
    }

    @Test
    void anotherServerThatStartedInTheSameSecondIsNotTheSame() {
        detector.observe(reading("a", 10, 5_010, 5_010), false);

        assertThat(detector.observe(reading("b", 20, 5_020, 5_020), false)).isTrue();
    }

    @Test
    void aStepOfTheServersClockIsNoRestartSinceTheUptimeStepsWithIt() {
        detector.observe(reading("a", 10, 5_010, 5_010), false);

        assertThat(detector.observe(reading("a", 3_620, 8_620, 8_620), false)).isFalse();
        assertThat(detector.observe(reading("a", -3_570, 1_430, 1_430), false)).isFalse();
        assertThat(detector.uptimeAtMostNanos(1_430_000_000L)).isEqualTo(Evidence.UNBOUNDED);
    }

    @Test
    void lostRecordsAreRememberedUntilARestart() {
        detector.observe(reading("a", 10, 5_010, 5_010), true);
        detector.observe(reading("a", 20, 5_020, 5_020), false);
        assertThat(detector.hasLostRecords()).isTrue();

        detector.observe(reading("a", 1, 5_030, 5_030), false);
        assertThat(detector.hasLostRecords()).isFalse();
    }
}
