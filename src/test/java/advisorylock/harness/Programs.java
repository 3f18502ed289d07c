package advisorylock.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** External programs, found on {@code PATH}. */
public final class Programs {
    private Programs() {}

    /** The program's path. Without the program, the calling test is skipped. */
    public static String require(String name) {
        // Debian puts daemons where an ordinary user's PATH does not look.
        return Stream.concat(Arrays.stream(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> Coverage.skip(name + " on the PATH"))
                .toString();
    }

    public static Result run(String name, String... arguments) {
        return Child.run(command(name, arguments));
    }

    public static ProcessBuilder command(String name, String... arguments) {
        return new ProcessBuilder(Stream.concat(Stream.of(require(name)), Arrays.stream(arguments))
                .toList());
    }
}
