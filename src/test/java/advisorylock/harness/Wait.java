package advisorylock.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The one patience of all tests: long enough for a crowded machine, since a passing test never uses it up. */
public final class Wait {
    public static final Duration LIMIT = Duration.ofSeconds(Long.getLong("test.patience", 90));

    private Wait() {}

    public static ConditionFactory patiently() {
        return Awaitility.await()
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
