package advisorylock.source.pool;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Wait;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SharedLookupTest {
    private final AtomicInteger sources = new AtomicInteger();
    private final CompletableFuture<String> hung = new CompletableFuture<>();
    private final SharedLookup<String> lookup =
            new SharedLookup<>(() -> sources.incrementAndGet() <= 2 ? hung::join : () -> "answer");

    @Test
    void sourceThatHangsIsSharedAndThenReplacedEverLessOften() {
        assertThat(askAt(0, Duration.ZERO)).isEmpty();
        assertThat(askAt(59, Duration.ZERO)).isEmpty();
        assertThat(sources).hasValue(1);

        assertThat(askAt(60, Duration.ZERO)).isEmpty();
        assertThat(askAt(179, Duration.ZERO)).isEmpty();
        assertThat(sources).hasValue(2);

        assertThat(askAt(180, Wait.LIMIT)).contains("answer");
        assertThat(askAt(9999, Wait.LIMIT)).contains("answer");
        assertThat(sources).hasValue(3);
        hung.complete("late");
    }

    private Optional<String> askAt(long second, Duration timeout) {
        return lookup.get(Deadline.after(timeout, () -> second * 1_000_000_000));
    }
}
