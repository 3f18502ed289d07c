package advisorylock.benchmark;

import advisorylock.harness.Unchecked;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** CPU time and memory of a process and its descendants, from Linux's accounts. */
final class CpuClock {
    private static final double MILLIS_PER_TICK = 10;

    private final ProcessHandle root;
    private final List<ProcessHandle> processes = new ArrayList<>();
    private final Set<Path> ignored;
    private final Map<Path, Long> nanosByThread = new HashMap<>();

    private CpuClock(ProcessHandle root, boolean newThreadsOnly) {
        this.root = root;
        findProcesses();
        this.ignored = newThreadsOnly ? new HashSet<>(threads()) : new HashSet<>();
        ignored.remove(proc("task/" + root.pid()));
    }

    static CpuClock ofProgram(ProcessHandle process) {
        return new CpuClock(process, false);
    }

    /** Counts only the sessions that start from now on, and the main thread that accepts them. */
    static CpuClock ofNewSessions(ProcessHandle server) {
        return new CpuClock(server, true);
    }

    /** Takes long on a machine with thousands of processes, so it is done apart from the readings. */
    void findProcesses() {
        processes.clear();
        processes.add(root);
        root.descendants().forEach(processes::add);
    }

    /** The time of the processes that have started since they were last looked for. */
    double millisOfNewProcesses() {
        double known = millis();
        findProcesses();
        return millis() - known;
    }

    /** A thread that has ended keeps its last reading. A process that has ended is in its parent's account. */
    double millis() {
        nanosByThread.keySet().removeIf(thread -> !thread.startsWith(proc("task")));
        for (Path thread : threads()) {
            try {
                if (!ignored.contains(thread)) {
                    nanosByThread.put(
                            thread,
                            Long.parseLong(Files.readString(thread.resolve("schedstat"))
                                    .split(" ", 2)[0]));
                }
            } catch (IOException e) {
                // It has just ended.
            }
        }
        String stat = Unchecked.get(() -> Files.readString(proc("stat")));
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        long childTicks = Long.parseLong(fields[13]) + Long.parseLong(fields[14]);
        return nanosByThread.values().stream().mapToLong(Long::longValue).sum() / 1e6 + childTicks * MILLIS_PER_TICK;
    }

    double residentMebibytes() {
        return Unchecked.get(() -> Files.readAllLines(proc("status"))).stream()
                .filter(line -> line.startsWith("VmRSS"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .sum();
    }

    private Path proc(String file) {
        return Path.of("/proc/" + root.pid(), file);
    }

    private List<Path> threads() {
        return processes.stream()
                .flatMap(process -> Stream.ofNullable(new File("/proc/" + process.pid() + "/task").listFiles())
                        .flatMap(Stream::of))
                .map(File::toPath)
                .toList();
    }
}
