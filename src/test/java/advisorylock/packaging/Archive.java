package advisorylock.packaging;

import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import advisorylock.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The release archive, unpacked outside the checkout. */
record Archive(Path home) {
    static final String VERSION = System.getProperty("project.version");

    static Archive unpackInto(String directoryName) {
        String name = "advisory-lock-exporter-" + VERSION;
        Path directory = Scratch.directory(directoryName);
        Programs.run("tar", "-xpzf", "target/" + name + ".tar.gz", "-C", directory.toString())
                .orFail();
        return new Archive(directory.resolve(name));
    }

    Path launcher() {
        return home.resolve("bin/advisory-lock-exporter");
    }

    String read(String file) {
        return Unchecked.get(() -> Files.readString(home.resolve(file)));
    }

    /** The files in or below a directory of the archive. */
    List<Path> filesIn(String directory) {
        return Unchecked.get(() -> {
            try (Stream<Path> paths = Files.walk(home.resolve(directory))) {
                return paths.filter(Files::isRegularFile).toList();
            }
        });
    }
}
