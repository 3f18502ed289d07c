package advisorylock.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server that is our child process. */
final class LocalInstance implements Launcher.Instance {
    private final BinaryLauncher launcher;
    private final Path home = Scratch.path("server");
    private final int port = Scratch.freePort();
    private Child child;

    LocalInstance(BinaryLauncher launcher, Path template) {
        this.launcher = launcher;
        Child.run("cp", "-Rp", template.toString(), home.toString()).orFail();
        // Each MySQL server makes its own identity where this file is missing.
        Unchecked.run(() -> Files.deleteIfExists(home.resolve("data/auto.cnf")));
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public void start(List<String> settings) {
        List<String> command = new ArrayList<>(launcher.serverCommand(home, port, child == null));
        settings.forEach(setting -> command.add("--" + setting));
        // A killed PostgreSQL leaves its shared memory segment behind.
        child = Child.start(ServerAccount.command(home, command))
                .closingWith(launcher.engine().isPostgres() ? "QUIT" : "KILL");
    }

    @Override
    public boolean isRunning() {
        return child != null && child.isAlive();
    }

    @Override
    public LocalInstance local() {
        return this;
    }

    /** Sends a signal that ends the server, and waits for that. */
    void stop(String signal) {
        child.signalWithDescendants("CONT");
        child.signal(signal);
        child.awaitExit();
    }

    void setFrozen(boolean frozen) {
        child.signalWithDescendants(frozen ? "STOP" : "CONT");
    }

    void killProcess(long pid) {
        process()
                .descendants()
                .filter(descendant -> descendant.pid() == pid)
                .findFirst()
                .orElseThrow()
                .destroyForcibly();
    }

    /** A copy of this stopped PostgreSQL that starts in standby mode. */
    LocalInstance copyAsStandby() {
        LocalInstance standby = new LocalInstance(launcher, home);
        ServerAccount.own(Unchecked.get(() -> Files.createFile(standby.home.resolve("data/standby.signal"))));
        return standby;
    }

    ProcessHandle process() {
        return child.process();
    }

    @Override
    public String log() {
        return child.log();
    }

    @Override
    public void close() {
        if (child != null) {
            child.close();
        }
        if (Files.exists(home)) {
            Scratch.delete(home);
        }
    }
}
