package advisorylock.benchmark;

import advisorylock.harness.Child;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Times start-up, the API, the commands and a reload, for which the peers have no counterpart. */
final class Interfaces {
    private static final int RUNS = 3;

    private final Map<String, List<Double>> millis = new LinkedHashMap<>();
    private final Load load;
    private final Server server;
    private final Runnable churn;

    private Interfaces(Load load, Server server) {
        this.load = load;
        this.server = server;
        this.churn = load.staging().stage(server);
    }

    /** The median milliseconds of each step. */
    static Map<String, Double> time(Load load) {
        try (Server server = load.startServer()) {
            Interfaces interfaces = new Interfaces(load, server);
            IntStream.range(0, RUNS).forEach(run -> interfaces.timeOnce());
            Map<String, Double> medians = new LinkedHashMap<>();
            interfaces.millis.forEach((step, runs) -> medians.put(step, Scraper.median(runs)));
            return medians;
        }
    }

    private void timeOnce() {
        int port = Scratch.freePort();
        // Every hold is overdue, so that the state, the advice and the history are as large as they get.
        String settings = Contender.configuration(load, server) + "unnamed.max-hold = 1ms\n";
        Path file = Scratch.file("exporter.conf", settings);
        Path state = Scratch.path("state");
        try (Child daemon = start("Start to data", file, port, state)) {
            for (int round = 0; load.name().startsWith("history") && round < 20; round++) {
                churn.run();
                double taken = System.currentTimeMillis() / 1000.0;
                poll(() -> scrape(port).value("sample_last_success_timestamp_seconds") > taken + 0.1);
            }
            scrape(port);
            note("/metrics, again", () -> Scraper.get(port, "/metrics"));
            note("/api/v1/locks", () -> Scraper.get(port, "/api/v1/locks"));
            for (String command : List.of("locks", "history", "suggest", "locks --direct", "check")) {
                note(
                        command,
                        () -> Child.run(Contender.ours(file, port, state, command.split(" ", -1)))
                                .orFail());
            }
            Path withPeer = Scratch.file("peer.conf", settings + "storage.peers = [\"http://127.0.0.1:" + port + "\"]");
            start("Start with a hand-over", withPeer, Scratch.freePort(), Scratch.path("state"))
                    .close();
            note("Reload", () -> {
                daemon.signal("HUP");
                poll(() -> daemon.log().contains("configuration reloaded"));
            });
            Unchecked.run(() -> Files.writeString(file, settings.replace("\"db0\"", "\"new\"")));
            note("Reload with a new member, to its data", () -> {
                daemon.signal("HUP");
                poll(() -> scrape(port).where("db_cluster", "new").all("member_up").stream()
                        .anyMatch(up -> up.value() == 1));
            });
            note("Stop and save", () -> {
                daemon.signal("TERM");
                daemon.awaitExit();
            });
        }
        start("Start with a saved state", file, port, state).close();
    }

    private Child start(String step, Path file, int port, Path state) {
        long start = System.nanoTime();
        Child daemon = Child.start(Contender.ours(file, port, state));
        poll(() -> daemon.log().contains("listening")
                && scrape(port).all("member_up").stream().allMatch(up -> up.value() == 1));
        noteSince(step, start);
        return daemon;
    }

    private static Scrape scrape(int port) {
        return Scrape.parse(Scraper.get(port, "/metrics").text());
    }

    private static void poll(Callable<Boolean> done) {
        Wait.patiently()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .until(done);
    }

    private void note(String step, Unchecked.Action action) {
        long start = System.nanoTime();
        Unchecked.run(action);
        noteSince(step, start);
    }

    private void noteSince(String step, long startNanos) {
        millis.computeIfAbsent(step, absent -> new ArrayList<>()).add((System.nanoTime() - startNanos) / 1e6);
    }
}
