package advisorylock.storage;

import advisorylock.report.TrackerState;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The saved state on disk. Whenever the process dies, the file is the whole of one save. */
public final class StateFile {
    private static final String NAME = "state.json";
    private static final String UNFINISHED = ".unfinished";

    private final Path directory;
    private final Path file;

    public StateFile(Path directory) {
        this.directory = directory;
        this.file = directory.resolve(NAME);
    }

    /** systemd's state directory, or else one for each port, so that two exporters on one machine keep apart. */
    public static Path defaultDirectory(Map<String, String> environment, int port) {
        String systemd = environment.getOrDefault("STATE_DIRECTORY", "").split(":", -1)[0];
        String base = environment.getOrDefault("XDG_STATE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return !systemd.isEmpty()
                ? Path.of(systemd)
                : (base.isEmpty() ? Path.of(home, ".local", "state") : Path.of(base))
                        .resolve("advisory-lock-exporter")
                        .resolve(Integer.toString(port));
    }

    public Path path() {
        return file;
    }

    /** Empty if there is no file. One that cannot be read is renamed, so that the next save does not destroy it. */
    public Optional<TrackerState> load(Predicate<String> wantedCluster) throws IOException {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        try (InputStream bytes = Files.newInputStream(file)) {
            return Optional.of(StateFormat.read(bytes, wantedCluster));
        } catch (IOException e) {
            Path aside = Files.createTempFile(directory, NAME + ".unreadable-", "");
            Files.delete(aside);
            Files.move(file, aside);
            throw new StreamCorruptedException((e instanceof StreamCorruptedException ? e.getMessage() : e.toString())
                    + "; it has been renamed to " + aside);
        }
    }

    /** Returns the file's size in bytes. */
    public synchronized long save(TrackerState state) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        try (DirectoryStream<Path> leftovers = Files.newDirectoryStream(directory, NAME + "*" + UNFINISHED)) {
            for (Path leftover : leftovers) {
                Files.deleteIfExists(leftover);
            }
        }
        // A temporary file can be read only by its owner.
        Path next = Files.createTempFile(directory, NAME, UNFINISHED);
        try (FileChannel channel = FileChannel.open(next, StandardOpenOption.WRITE)) {
            StateFormat.write(state, Channels.newOutputStream(channel));
            channel.force(false);
            Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
            return channel.size();
        } finally {
            Files.deleteIfExists(next);
        }
    }
}
