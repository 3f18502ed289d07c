package advisorylock.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A process that we started. It is killed, with its descendants, when it is closed or the JVM ends. */
public final class Child implements AutoCloseable {
    private static final Set<Child> RUNNING = ConcurrentHashMap.newKeySet();
    private static boolean shuttingDown;

    private final Path stdout = Scratch.path("stdout");
    private final Path stderr = Scratch.path("stderr");
    private final List<String> command;
    private final Process process;
    private volatile String lastSignal = "KILL";

    private Child(ProcessBuilder builder) {
        command = builder.command();
        builder.redirectOutput(stdout.toFile()).redirectError(stderr.toFile());
        process = Unchecked.get(builder::start);
    }

    public static synchronized Child start(ProcessBuilder builder) {
        if (shuttingDown) {
            throw new IllegalStateException("The JVM is shutting down");
        }
        Child child = new Child(builder);
        RUNNING.add(child);
        return child;
    }

    public static Child start(String... command) {
        return start(new ProcessBuilder(command));
    }

    public static Result run(ProcessBuilder builder) {
        try (Child child = start(builder)) {
            return new Result(child.awaitExit(), read(child.stdout), read(child.stderr));
        }
    }

    public static Result run(String... command) {
        return run(new ProcessBuilder(command));
    }

    /** For a program that would leave something behind if it were only killed. */
    Child closingWith(String signal) {
        lastSignal = signal;
        return this;
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Everything printed so far: standard output, then standard error. */
    public String log() {
        return read(stdout) + read(stderr);
    }

    /** Sends a signal, named as in {@code TERM}. */
    public void signal(String name) {
        signal(name, Stream.of(process()));
    }

    void signalWithDescendants(String name) {
        signal(name);
        signal(name, process.descendants());
    }

    public int awaitExit() {
        if (!exitsWithin(Wait.LIMIT.multipliedBy(2))) {
            throw new AssertionError(command + " did not end:\n" + log());
        }
        return process.exitValue();
    }

    /** Waits until the condition holds without throwing; fails with the log if the process ends first. */
    public void awaitReady(Callable<Boolean> ready) {
        try {
            Wait.patiently().failFast(() -> !isAlive()).ignoreExceptions().until(ready);
        } catch (RuntimeException e) {
            close();
            throw new AssertionError(command + " did not come up:\n" + log(), e);
        }
    }

    void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        awaitExit();
    }

    @Override
    public void close() {
        if (isAlive() && !lastSignal.equals("KILL")) {
            signalWithDescendants("CONT");
            signal(lastSignal);
            exitsWithin(Duration.ofSeconds(10));
        }
        if (isAlive()) {
            kill();
        }
        RUNNING.remove(this);
    }

    static synchronized void closeAll() {
        shuttingDown = true;
        RUNNING.forEach(Child::close);
    }

    private boolean exitsWithin(Duration limit) {
        return Unchecked.get(() -> process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS));
    }

    private static void signal(String name, Stream<ProcessHandle> processes) {
        String pids = processes
                .filter(ProcessHandle::isAlive)
                .map(handle -> " " + handle.pid())
                .collect(Collectors.joining());
        Unchecked.run(() ->
                new ProcessBuilder("sh", "-c", "kill -" + name + pids).start().waitFor());
    }

    private static String read(Path file) {
        return new String(Unchecked.get(() -> Files.readAllBytes(file)), UTF_8);
    }
}
