package advisorylock.daemon;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * Tells when a file has changed, also behind a symbolic link that was swapped, as Kubernetes does it. It goes by the
 * content, since some tools keep a file's time and others rewrite the same text all the time.
 */
final class FileWatch {
    private static final long UNREADABLE = -1;
    private static final long UNKNOWN = -2;

    /** Far more than a configuration may have. */
    private static final long MAX_BYTES = 16 << 20;

    private final Path file;
    private long accepted;
    private long lastSeen;
    private boolean settling;

    /** Made before the file is first read, so that no change slips between. */
    FileWatch(Path file) {
        this.file = file;
        accept();
    }

    /** For a file that has been read already. If it was written meanwhile, it counts as changed. */
    static FileWatch ofFileReadAfter(Path file, Instant moment) {
        FileWatch watch = new FileWatch(file);
        if (file.toFile().lastModified() > moment.toEpochMilli()) {
            watch.accepted = UNKNOWN;
        }
        return watch;
    }

    void look() {
        long now = checksum();
        settling = now != lastSeen && now != accepted;
        lastSeen = now;
    }

    /** Whether the latest look found a content that the one before had not. */
    boolean isSettling() {
        return settling;
    }

    boolean hasChanged() {
        return lastSeen != accepted;
    }

    /** The file is about to be read. */
    void accept() {
        accepted = checksum();
        lastSeen = accepted;
    }

    private long checksum() {
        try (CheckedOutputStream sum = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C())) {
            // A pipe, as from a shell's <(...), can be read only once.
            if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
                return UNREADABLE;
            }
            Files.copy(file, sum);
            return sum.getChecksum().getValue();
        } catch (IOException e) {
            return UNREADABLE;
        }
    }
}
