package advisorylock.source.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.harness.Wait;
import advisorylock.source.SystemClock;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeadlineSocketTest {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final List<DeadlineSocket> abandoned = new ArrayList<>();
    private final DeadlineSocket client =
            new DeadlineSocket(Deadline.after(Wait.LIMIT, SystemClock.INSTANCE), timer, abandoned::add);
    private Socket server;

    @BeforeEach
    void connect() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            client.connect(listener.getLocalSocketAddress());
            server = listener.accept();
        }
        client.setDeadline(Deadline.after(Duration.ofMillis(50), SystemClock.INSTANCE));
    }

    @AfterEach
    void close() throws IOException {
        client.release();
        server.close();
        timer.shutdownNow();
    }

    @Test
    void writeToAServerThatReadsNothingEnds() throws IOException {
        OutputStream output = client.getOutputStream();
        assertThatThrownBy(() -> {
                    while (true) {
                        output.write(new byte[8192]);
                    }
                })
                .isInstanceOf(IOException.class);
    }

    @Test
    void silentServerIsToldThatWeLeftAndIsStuckUntilItCloses() throws IOException {
        assertThatThrownBy(() -> client.getInputStream().read()).hasMessageContaining("deadline");
        // As the drivers do after a failure.
        client.shutdownInput();
        client.close();

        assertThat(abandoned).containsExactly(client);
        assertThat(client.isUsable()).isFalse();
        assertThat(server.getInputStream().read()).isEqualTo(-1);
        assertThat(client.isServerStuck()).isTrue();

        server.close();
        Wait.patiently().until(() -> !client.isServerStuck());
    }
}
