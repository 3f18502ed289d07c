package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Child;
import advisorylock.harness.Exporter;
import advisorylock.harness.Server;
import advisorylock.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** What a running exporter uses, seen from outside. The heap is what is left after a full collection. */
record Footprint(long heapKib, long threads, long descriptors, long connections, long series) {

    static Footprint of(Exporter exporter, List<Server> servers) {
        return new Footprint(
                liveBytes(exporter) / 1024,
                entries(exporter, "task"),
                entries(exporter, "fd"),
                servers.stream().mapToLong(Footprint::connectionsTo).sum(),
                exporter.scrape().series().size());
    }

    /** The exporter's sessions, as the server counts them. */
    static long connectionsTo(Server server) {
        return Long.parseLong(server.query((server.engine().isPostgres()
                        ? "SELECT count(*) FROM pg_stat_activity WHERE usename = '%s'"
                        : "SELECT COUNT(*) FROM information_schema.processlist WHERE user = '%s'")
                .formatted(Account.MONITOR.user())));
    }

    /** Prints each figure's median in the second and the last quarter of a run. The first quarter is the warm-up. */
    static boolean isFlat(List<Footprint> run) {
        assertThat(run).as("rounds").hasSizeGreaterThanOrEqualTo(8);
        return Stream.of(
                        isFlat(run, "heap KiB", Footprint::heapKib, 512),
                        isFlat(run, "threads", Footprint::threads, 5),
                        isFlat(run, "descriptors", Footprint::descriptors, 2),
                        isFlat(run, "connections", Footprint::connections, 0),
                        isFlat(run, "series", Footprint::series, 20))
                .allMatch(flat -> flat);
    }

    private static boolean isFlat(List<Footprint> run, String name, ToLongFunction<Footprint> figure, long tolerance) {
        int quarter = run.size() / 4;
        long early = median(run.subList(quarter, 2 * quarter), figure);
        long late = median(run.subList(run.size() - quarter, run.size()), figure);
        boolean flat = late <= early + tolerance;
        System.out.printf(
                "%-12s %6d -> %6d  %s (may grow by %d)%n", name, early, late, flat ? "flat" : "GROWS", tolerance);
        return flat;
    }

    private static long median(List<Footprint> part, ToLongFunction<Footprint> figure) {
        return part.stream().mapToLong(figure).sorted().toArray()[part.size() / 2];
    }

    /** The histogram's last line is "Total", the objects and their bytes. */
    private static long liveBytes(Exporter exporter) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = Child.run(jcmd, Long.toString(exporter.process().pid()), "GC.class_histogram")
                .orFail()
                .stdout()
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    private static long entries(Exporter exporter, String directory) {
        return Unchecked.get(() -> {
            try (Stream<Path> entries =
                    Files.list(Path.of("/proc", Long.toString(exporter.process().pid()), directory))) {
                return entries.count();
            }
        });
    }
}
