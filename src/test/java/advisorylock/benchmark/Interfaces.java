package advisorylock.benchmark;

import advisorylock.harness.Child;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Unchecked;
import advisorylock.harness.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Times start-up, the API, the commands and a reload, for which the peers have no counterpart. */
final class Interfaces {
    private static final int RUNS = 5;

    private Interfaces() {}

    /** Median milliseconds: start to the first scrape with data, the API, locks, check, reload. */
    static List<Double> time(Load load) {
        try (Server server = load.startServer()) {
            load.staging().stage(server);
            Path configuration = Scratch.file("exporter.conf", Contender.configuration(load, server));
            List<Double> starts = new ArrayList<>();
            List<Double> requests = new ArrayList<>();
            List<Double> reloads = new ArrayList<>();
            for (int run = 0; run < RUNS; run++) {
                int port = Scratch.freePort();
                long start = System.nanoTime();
                try (Child daemon =
                        Child.start(Contender.ours(configuration, "--web.listen-address=127.0.0.1:" + port))) {
                    poll(() -> daemon.log().contains("listening")
                            && Scrape.parse(Scraper.get(port, "/metrics").text()).all("member_up").stream()
                                    .allMatch(up -> up.value() == 1));
                    starts.add((System.nanoTime() - start) / 1e6);
                    IntStream.range(0, RUNS)
                            .forEach(i -> requests.add(
                                    Scraper.get(port, "/api/v1/locks").millis()));
                    reloads.add(millis(() -> {
                        daemon.signal("HUP");
                        poll(() -> daemon.log().contains("configuration reloaded"));
                    }));
                }
            }
            return List.of(
                    Scraper.median(starts),
                    Scraper.median(requests),
                    command(configuration, "locks"),
                    command(configuration, "check"),
                    Scraper.median(reloads));
        }
    }

    private static double command(Path configuration, String name) {
        return Scraper.median(IntStream.range(0, RUNS)
                .mapToObj(run -> millis(
                        () -> Child.run(Contender.ours(configuration, name)).orFail()))
                .toList());
    }

    private static void poll(Callable<Boolean> done) {
        Wait.patiently()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .until(done);
    }

    private static double millis(Unchecked.Action action) {
        long start = System.nanoTime();
        Unchecked.run(action);
        return (System.nanoTime() - start) / 1e6;
    }
}
