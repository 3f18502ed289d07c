package advisorylock.benchmark;

import advisorylock.harness.Launchers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the contenders side by side on each load, and prints the medians and ratios as Markdown. */
public final class Benchmark {
    private static final Set<String> LOADS_FOR_INTERFACES =
            Set.of("postgresql-10", "postgresql-100000", "rules-1000", "members-200", "mysql-100000");
    private static final int WINDOWS = 3;

    private Benchmark() {}

    /** Takes a regular expression that picks loads by name; the timings of the interfaces are {@code interfaces-NAME}. */
    public static void main(String[] arguments) {
        Pattern chosen = Pattern.compile(arguments.length == 0 ? ".*" : arguments[0]);
        List<Load> loads = new ArrayList<>();
        for (Load load : Load.all()) {
            if (Launchers.isAvailable(Launchers.first(load.engine()))) {
                loads.add(load);
            } else {
                System.out.println(
                        "Not run, since TEST_SERVERS has no " + load.engine().id() + ": " + load.name());
            }
        }
        System.out.println(
                "| Load | Exporter | Database CPU | Exporter CPU | Scrape | RSS | Samples per interval | Ratios: database, total, scrape |");
        System.out.println("| --- | --- | --- | --- | --- | --- | --- | --- |");
        loads.stream().filter(load -> chosen.matcher(load.name()).matches()).forEach(load -> print(load, race(load)));

        System.out.println(
                "\n| Load | Start to data | API | locks | check | Reload |\n| --- | --- | --- | --- | --- | --- |");
        loads.stream()
                .filter(load -> LOADS_FOR_INTERFACES.contains(load.name())
                        && chosen.matcher("interfaces-" + load.name()).matches())
                .forEach(load -> System.out.println(Interfaces.time(load).stream()
                        .map(Benchmark::number)
                        .collect(Collectors.joining(" | ", "| " + load.name() + " | ", " |"))));
    }

    private static Map<Contender, Lane.Figures> race(Load load) {
        List<Lane> lanes = Stream.of(Contender.values())
                .filter(contender -> contender.takesPartIn(load))
                .map(contender -> new Lane(contender, load))
                .toList();
        try {
            long interval = load.interval().toNanos();
            int perWindow = (int) Math.max(2, Duration.ofSeconds(10).toNanos() / interval);
            int warmUp = 3 * perWindow;
            Random random = new Random(1);
            // postgres_exporter logs in to every member during its first scrape.
            lanes.forEach(Lane::scrape);
            List<Lane> turns = new ArrayList<>(lanes);
            long origin = System.nanoTime();
            for (int round = 1; round <= warmUp + WINDOWS * perWindow; round++) {
                lanes.forEach(Lane::churn);
                // A scrape may come at any point between two samples.
                sleepUntil(origin + (round - 1) * interval + random.nextLong(interval / 2));
                // Whoever is scraped first pays for the client's cold caches.
                Collections.shuffle(turns, random);
                turns.forEach(Lane::scrape);
                sleepUntil(origin + round * interval);
                if (round >= warmUp && (round - warmUp) % perWindow == 0) {
                    lanes.forEach(Lane::readClocks);
                }
                if (round >= warmUp && System.nanoTime() - origin - round * interval > interval) {
                    throw new IllegalStateException("this machine cannot keep the interval of " + load.name());
                }
            }
            Map<Contender, Lane.Figures> figures = new EnumMap<>(Contender.class);
            lanes.forEach(lane -> figures.put(lane.contender(), lane.figures(perWindow)));
            return figures;
        } finally {
            lanes.forEach(Lane::close);
        }
    }

    private static void sleepUntil(long moment) {
        while (System.nanoTime() < moment) {
            LockSupport.parkNanos(moment - System.nanoTime());
        }
    }

    /** A peer's ratios are its figures over ours. */
    private static void print(Load load, Map<Contender, Lane.Figures> results) {
        Lane.Figures ours = results.get(Contender.OURS);
        results.forEach((contender, its) -> System.out.println("| "
                + String.join(
                        " | ",
                        contender == Contender.OURS ? load.name() : "",
                        contender.title(),
                        number(its.databaseCpu()),
                        number(its.exporterCpu()),
                        number(its.scrapeMillis()),
                        number(its.residentMebibytes()),
                        number(its.samplesPerInterval()),
                        contender == Contender.OURS
                                ? ""
                                : String.join(
                                        ", ",
                                        number(its.databaseCpu() / ours.databaseCpu()),
                                        number(its.totalCpu() / ours.totalCpu()),
                                        number(its.scrapeMillis() / ours.scrapeMillis())))
                + " |"));
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, value < 20 ? "%.1f" : "%.0f", value);
    }
}
