package advisorylock.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.awaitility.core.ConditionTimeoutException;

/** The packaged daemon, running. */
public final class Exporter implements AutoCloseable {
    private final ExporterCommand command;
    private final List<String> arguments;
    private final int port;
    private Child child;

    Exporter(ExporterCommand command, List<String> arguments, int port) {
        this.command = command;
        this.arguments = arguments;
        this.port = port;
        start();
    }

    public static Exporter start(String config) {
        return ExporterCommand.withConfig(config).start();
    }

    /** Starts the stopped daemon again, on the same port and with an empty log. */
    public void start() {
        child = Child.start(command.builder(arguments));
        child.awaitReady(() -> Http.accepts(port));
    }

    /** Sends SIGTERM and returns the exit code. */
    public int stop() {
        signal("TERM");
        return child.awaitExit();
    }

    public void restart() {
        stop();
        start();
    }

    public void signal(String name) {
        child.signal(name);
    }

    /** Replaces the configuration file in one step. Sends no signal. */
    public void writeConfig(String text) {
        Unchecked.run(() ->
                Files.move(Scratch.file("next.conf", text), command.configFile(), StandardCopyOption.ATOMIC_MOVE));
    }

    /** For running {@code check} or {@code locks} with this daemon's configuration. */
    public ExporterCommand command() {
        return command;
    }

    public int port() {
        return port;
    }

    public ProcessHandle process() {
        return child.process();
    }

    public String log() {
        return child.log();
    }

    /** The log's lines that contain all these pieces. */
    public List<String> logLines(String... pieces) {
        return log().lines()
                .filter(line -> Arrays.stream(pieces).allMatch(line::contains))
                .toList();
    }

    public HttpResponse<String> get(String path, String... headers) {
        return Http.get(port, path, headers);
    }

    public Scrape scrape() {
        return Scrape.parse(Http.body(port, "/metrics"));
    }

    /** The answer of {@code /api/v1/locks} to a query such as {@code lock=flyway&limit=5}, which may be empty. */
    public JsonNode api(String query) {
        return Http.json(Http.body(port, "/api/v1/locks?" + query));
    }

    /** Scrapes until the assertions pass, and returns that scrape. */
    public Scrape await(Consumer<Scrape> assertions) {
        AtomicReference<Scrape> latest = new AtomicReference<>();
        try {
            Wait.patiently().untilAsserted(() -> {
                latest.set(scrape());
                assertions.accept(latest.get());
            });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(e.getMessage() + "\nThe exporter's log:\n" + log(), e.getCause());
        }
        return latest.get();
    }

    /** The first scrape in which every member has finished {@code count} attempts that all began after this call. */
    public Scrape afterSamples(int count) {
        Scrape before = scrape();
        return await(now -> before.all("samples_total").forEach(then -> {
            String[] member = {"db_cluster", then.label("db_cluster"), "member", then.label("member")};
            // One more, since an attempt may be under way.
            assertThat(now.value("samples_total", member)).isGreaterThanOrEqualTo(then.value() + 1 + count);
        }));
    }

    @Override
    public void close() {
        child.close();
    }
}
