package advisorylock.source.mysql;

import static advisorylock.lock.FakeMember.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Engine;
import advisorylock.lock.Evidence;
import advisorylock.lock.SqlText;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementEvidenceTest {

    private static RecentStatements.Statement finished(long event, long startedAgo, long endedAgo) {
        return new RecentStatements.Statement(
                event,
                event,
                OptionalLong.of(seconds(startedAgo)),
                OptionalLong.of(seconds(endedAgo)),
                new SqlText("statement " + event, Engine.MYSQL));
    }

    private static Evidence evidence(long commandSeconds, RecentStatements.Statement... statements) {
        return new RecentStatements(List.of(statements), commandSeconds).evidence(6, seconds(9000));
    }

    @Test
    void theLockingStatementIsNamedOnlyWhileItIsAmongTheRecentOnes() {
        assertThat(evidence(1, finished(4, 9, 9), finished(5, 8, 8), finished(6, 1, 1))
                        .lockingStatement()
                        .unmasked())
                .isEqualTo("statement 5");
        assertThat(evidence(1, finished(3, 9, 9), finished(6, 1, 1)).lockingStatement())
                .isEqualTo(SqlText.NONE);
    }

    @Test
    void aLongWaitForTheLockIsNotPartOfItsAge() {
        assertThat(evidence(300, finished(5, 300, 2)))
                .extracting(Evidence::atLeastNanos, Evidence::atMostNanos)
                .containsExactly(seconds(2), seconds(300));
    }

    @Test
    void laterStatementsProveALowerBoundOnceTheTakingOneIsForgotten() {
        assertThat(evidence(0, finished(40, 7, 7), finished(41, 1, 1)))
                .extracting(Evidence::atLeastNanos, Evidence::atMostNanos)
                .containsExactly(seconds(7), seconds(9000));
    }

    @Test
    void aTornRowProvesNothing() {
        assertThat(evidence(0, finished(40, 2, 2), finished(41, 60, 1)))
                .extracting(Evidence::atLeastNanos, Evidence::atMostNanos)
                .containsExactly(Evidence.HIDDEN, seconds(9000));
    }

    @Test
    void aStaleRowProvesNoMoreThanTheSessionsIdleTime() {
        assertThat(evidence(0, finished(5, 300, 300)).atLeastNanos()).isEqualTo(seconds(1));
    }

    @Test
    void aTimerThatMayHaveWrappedBoundsNothingFromAbove() {
        assertThat(evidence(TimeUnit.DAYS.toSeconds(214), finished(5, 30, 30)).atMostNanos())
                .isEqualTo(seconds(9000));
    }

    @ParameterizedTest
    @CsvSource({"1000000, 6000000", "9223372036854775000, 9223372036859775000", "18446744073709551000, 4999384"})
    void differencesAreRightAcrossTheSignBitAndTheWrap(String from, String to) {
        assertThat(EventTimer.nanosBetween(EventTimer.parse(from), EventTimer.parse(to)))
                .hasValue(5000);
        assertThat(EventTimer.nanosBetween(EventTimer.parse(to), EventTimer.parse(from)))
                .isEmpty();
    }
}
