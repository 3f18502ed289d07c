package advisorylock.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ResponseMemoryBudgetTest {
    private final ResponseMemoryBudget unread = new ResponseMemoryBudget(100);

    @Test
    void roomIsMadeByHangingUpOnTheSlowestReaderButNeverOnTheLast() throws InterruptedException {
        CountDownLatch sending = new CountDownLatch(1);
        Thread slowest = new Thread(() -> {
            unread.add(answerOf(60));
            sending.countDown();
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException hungUp) {
                unread.remove(Thread.currentThread());
            }
        });
        slowest.start();
        sending.await();
        assertThat(unread.isFull()).isFalse();

        unread.add(answerOf(150));
        unread.makeRoom();
        slowest.join();
        assertThat(Thread.interrupted()).isFalse();
        assertThat(unread.isFull()).isTrue();
        unread.remove(Thread.currentThread());
        assertThat(unread.isFull()).isFalse();
    }

    private static Answer answerOf(int bytes) {
        return new Answer(200, Answer.TEXT, new byte[bytes]);
    }
}
