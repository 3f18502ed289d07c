package advisorylock.daemon;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.FakeMember;
import advisorylock.lock.SessionLocks;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EventLogTest {
    @AutoClose
    private final CapturedLog log = new CapturedLog();

    private final FakeMember member = new FakeMember("");
    private final EventLog journal = new EventLog("db", "a:5432", 0);

    @Test
    void aProblemIsLoggedOnceAndSoIsTheRecovery() {
        journal.writeHealth(member.fail().state().health(), 0);
        journal.writeHealth(member.fail().state().health(), 0);
        journal.writeHealth(member.sample(0).state().health(), 0);
        assertThat(log.lines()).hasSize(2);
        assertThat(log.lines().get(0)).contains("reason, connect", "remedy, Start it.");
    }

    @Test
    void aBugIsLoggedWithItsStackAndItsCausesButWithoutTheirMessages() {
        Log.bug(new IllegalStateException("planted", new ArithmeticException("planted")));
        assertThat(log.lines(""))
                .singleElement()
                .asString()
                .contains("EventLogTest.java", "caused by java.lang.ArithmeticException")
                .doesNotContain("planted");
    }

    @Test
    void aFloodOfEventsIsCutAndCountedAndNamedLocksGoFirst() {
        member.sample(
                0,
                LongStream.rangeClosed(1, 100)
                        .mapToObj(pid -> held(idle(pid), 9000, pid == 100 ? 72707369 : pid))
                        .toArray(SessionLocks[]::new));
        journal.writeEvents(member.events, 0);
        assertThat(log.lines()).hasSize(20).first().asString().contains("prisma_migrate", "session, 100");
        journal.writeHealth(member.state().health(), seconds(10));
        assertThat(log.lines()).hasSize(21).last().asString().contains("suppressed, 80");
    }
}
