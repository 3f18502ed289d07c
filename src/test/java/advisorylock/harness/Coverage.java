package advisorylock.harness;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.opentest4j.TestAbortedException;

/** Ends a test run by saying which servers it ran on, and what it could not cover. {@code .ci/run} fails on a skip. */
public final class Coverage implements TestExecutionListener {
    private static final Set<String> SERVERS = new ConcurrentSkipListSet<>();

    private final Map<String, Integer> skipsByReason = new ConcurrentSkipListMap<>();

    /** To be thrown by a test that cannot run here, with what it needs. */
    public static TestAbortedException skip(String need) {
        return new TestAbortedException("needs " + need);
    }

    static void ranOn(String server) {
        SERVERS.add(server);
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        skipsByReason.merge(reason, 1, Integer::sum);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            executionSkipped(
                    test, result.getThrowable().map(Throwable::getMessage).orElse(test.getDisplayName()));
        }
    }

    @Override
    public void testPlanExecutionFinished(TestPlan plan) {
        SERVERS.forEach(server -> System.out.println("Covered: " + server));
        skipsByReason.forEach((reason, count) -> System.out.println("NOT COVERED (" + count + " skipped): " + reason));
    }
}
