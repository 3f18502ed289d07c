package advisorylock.daemon;

import static advisorylock.lock.FakeMember.held;
import static advisorylock.lock.FakeMember.idle;
import static advisorylock.lock.FakeMember.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.FakeMember;
import advisorylock.lock.SessionLocks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EventLogTest {
    private final Logger logger = Logger.getLogger(Log.NAME);
    private final List<String> lines = new ArrayList<>();
    private final FakeMember member = new FakeMember("");
    private final EventLog journal = new EventLog("db", "a:5432", 0);

    @BeforeEach
    void capture() {
        logger.setFilter(record -> !lines.add(record.getMessage() + Arrays.toString(record.getParameters())));
    }

    @AfterEach
    void release() {
        logger.setFilter(null);
    }

    @Test
    void aProblemIsLoggedOnceAndSoIsTheRecovery() {
        journal.writeHealth(member.fail().state().health(), 0);
        journal.writeHealth(member.fail().state().health(), 0);
        journal.writeHealth(member.sample(0).state().health(), 0);
        assertThat(lines).hasSize(2);
        assertThat(lines.get(0)).contains("reason, connect", "remedy, Start it.");
    }

    @Test
    void aFloodOfEventsIsCutAndCountedAndNamedLocksGoFirst() {
        member.sample(
                0,
                LongStream.rangeClosed(1, 100)
                        .mapToObj(pid -> held(idle(pid), 9000, pid == 100 ? 72707369 : pid))
                        .toArray(SessionLocks[]::new));
        journal.writeEvents(member.events, 0);
        assertThat(lines).hasSize(20).first().asString().contains("prisma_migrate", "session, 100");
        journal.writeHealth(member.state().health(), seconds(10));
        assertThat(lines).hasSize(21).last().asString().contains("suppressed, 80");
    }
}
