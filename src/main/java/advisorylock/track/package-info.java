/**
 * Turns samples into holds with ages, verdicts and events. It does no I/O and reads no clock. The words are explained
 * in {@link advisorylock.lock}.
 *
 * <p>A sample goes through {@code SampleMatcher} (which holds go on), {@code ContentionAnalyzer} (who wants them) and
 * {@code HoldJudge} (which are overdue or blocking). {@code ClusterState} then compares the members.
 */
@NullMarked
package advisorylock.track;

import org.jspecify.annotations.NullMarked;
