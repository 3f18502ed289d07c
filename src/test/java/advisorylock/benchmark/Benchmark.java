package advisorylock.benchmark;

import advisorylock.harness.Launchers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the contenders side by side at the exporter's default settings, and prints the figures and ratios as Markdown. */
public final class Benchmark {
    private static final int WARM_UP_MINUTES = Integer.parseInt(System.getenv().getOrDefault("WARM_UP_MINUTES", "3"));
    private static final int MINUTES = Integer.parseInt(System.getenv().getOrDefault("MINUTES", "3"));
    /** Each contender idles most of the time, so several loads can run at once. */
    private static final int LOADS_AT_ONCE = Integer.parseInt(System.getenv().getOrDefault("LOADS_AT_ONCE", "6"));

    private static final int TICK_SECONDS = 5;

    private Benchmark() {}

    /** Takes a regular expression that picks loads by name; the timings of the interfaces are {@code interfaces-NAME}. */
    public static void main(String[] arguments) {
        Pattern chosen = Pattern.compile(arguments.length == 0 ? ".*" : arguments[0]);
        List<Load> loads = runnable(Load.all(), chosen, "");
        printRow(
                "Load",
                "Exporter",
                "Database CPU",
                "Exporter CPU",
                "Samples",
                "Scrape",
                "RSS",
                "Total a minute",
                "Database a sample",
                "Total a sample",
                "Scrape ratio");
        printRow(Collections.nCopies(11, "---").toArray(String[]::new));
        for (int from = 0; from < loads.size(); from += LOADS_AT_ONCE) {
            race(loads.subList(from, Math.min(loads.size(), from + LOADS_AT_ONCE)));
        }
        Map<String, Map<String, Double>> timings = new LinkedHashMap<>();
        runnable(Load.forInterfaces(), chosen, "interfaces-")
                .forEach(load -> timings.put(load.name(), Interfaces.time(load)));
        if (!timings.isEmpty()) {
            System.out.println();
            printRow(Stream.concat(Stream.of("Milliseconds"), timings.keySet().stream())
                    .toArray(String[]::new));
            printRow(Collections.nCopies(timings.size() + 1, "---").toArray(String[]::new));
            timings.values()
                    .iterator()
                    .next()
                    .keySet()
                    .forEach(step -> printRow(Stream.concat(
                                    Stream.of(step), timings.values().stream().map(its -> number(its.get(step))))
                            .toArray(String[]::new)));
        }
    }

    private static List<Load> runnable(List<Load> all, Pattern chosen, String prefix) {
        List<Load> loads = new ArrayList<>();
        for (Load load : all.stream()
                .filter(load -> chosen.matcher(prefix + load.name()).matches())
                .toList()) {
            if (Launchers.isAvailable(Launchers.first(load.engine()))) {
                loads.add(load);
            } else {
                System.err.println(
                        "Not run, since TEST_SERVERS has no " + load.engine().id() + ": " + load.name());
            }
        }
        return loads;
    }

    private static void race(List<Load> loads) {
        List<Lane> lanes = new ArrayList<>();
        try {
            loads.forEach(load -> Stream.of(Contender.values())
                    .filter(contender -> contender.takesPartIn(load))
                    .forEach(contender -> lanes.add(new Lane(contender, load))));
            lanes.forEach(Lane::startExporter);
            // postgres_exporter logs in to every member during its first scrape.
            lanes.forEach(Lane::scrape);
            run(lanes, WARM_UP_MINUTES);
            lanes.forEach(Lane::findSessions);
            lanes.forEach(Lane::endWarmUp);
            run(lanes, MINUTES);
            lanes.forEach(Lane::endMeasurement);
            print(lanes);
        } finally {
            lanes.forEach(Lane::close);
        }
    }

    private static void run(List<Lane> lanes, int minutes) {
        List<Lane> turns = new ArrayList<>(lanes);
        Random random = new Random(1);
        long origin = System.nanoTime();
        for (int second = 0; second < minutes * 60; second += TICK_SECONDS) {
            // Whoever is scraped first pays for the client's cold caches.
            Collections.shuffle(turns, random);
            for (Lane lane : turns) {
                if ((second + TICK_SECONDS * (lanes.indexOf(lane) % 3))
                                % lane.load().scrapeSeconds()
                        == 0) {
                    lane.scrape();
                }
            }
            lanes.forEach(Lane::churn);
            long next = origin + TimeUnit.SECONDS.toNanos(second + (long) TICK_SECONDS);
            if (System.nanoTime() > next + TimeUnit.SECONDS.toNanos(TICK_SECONDS)) {
                throw new IllegalStateException("this machine cannot keep up; lower LOADS_AT_ONCE");
            }
            while (System.nanoTime() < next) {
                LockSupport.parkNanos(next - System.nanoTime());
            }
        }
    }

    /** A peer's ratios are its figures over ours. */
    private static void print(List<Lane> lanes) {
        List<Lane.Figures> figures = lanes.stream().map(Lane::figures).toList();
        Lane.Figures ours = figures.get(0);
        for (int i = 0; i < lanes.size(); i++) {
            Lane.Figures its = figures.get(i);
            boolean isOurs = lanes.get(i).contender() == Contender.OURS;
            ours = isOurs ? its : ours;
            double fewerSamples = ours.samplesPerMinute() / its.samplesPerMinute();
            Stream<String> measured = Stream.of(
                            its.databaseCpu(),
                            its.exporterCpu(),
                            its.samplesPerMinute(),
                            its.scrapeMillis(),
                            its.residentMebibytes())
                    .map(Benchmark::number);
            Stream<String> ratios = Stream.of(
                            its.totalCpu() / ours.totalCpu(),
                            its.databaseCpu() / ours.databaseCpu() * fewerSamples,
                            its.totalCpu() / ours.totalCpu() * fewerSamples,
                            its.scrapeMillis() / ours.scrapeMillis())
                    .map(ratio -> isOurs ? "" : number(ratio));
            printRow(Stream.of(
                            Stream.of(
                                    isOurs ? lanes.get(i).load().name() : "",
                                    lanes.get(i).contender().title()),
                            measured,
                            ratios)
                    .flatMap(cells -> cells)
                    .toArray(String[]::new));
        }
    }

    private static void printRow(String... cells) {
        System.out.println("| " + String.join(" | ", cells) + " |");
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, value < 1 ? "%.2f" : value < 20 ? "%.1f" : "%.0f", value);
    }
}
