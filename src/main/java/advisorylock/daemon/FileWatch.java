package advisorylock.daemon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;

/** Tells when a file has changed, also behind a symbolic link that was swapped, as Kubernetes does it. */
final class FileWatch {
    private final Path file;
    private List<?> accepted;
    private List<?> lastSeen;

    /** Made before the file is first read, so that no change slips between. */
    FileWatch(Path file) {
        this.file = file;
        this.accepted = stamp();
        this.lastSeen = accepted;
    }

    /** True once for each change, when two calls running have seen the same: a file half written must not be loaded. */
    boolean hasSettledAfterChange() {
        List<?> now = stamp();
        boolean settled = now.equals(lastSeen) && !now.equals(accepted);
        lastSeen = now;
        if (settled) {
            accepted = now;
        }
        return settled;
    }

    /** The file is about to be read for another reason. */
    void accept() {
        accepted = stamp();
    }

    private List<?> stamp() {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            // A pipe, as from a shell's <(...), can be read only once.
            return attributes.isRegularFile()
                    ? Arrays.asList(attributes.fileKey(), attributes.size(), attributes.lastModifiedTime())
                    : List.of("not a file");
        } catch (IOException e) {
            return List.of();
        }
    }
}
