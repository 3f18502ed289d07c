package advisorylock.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** PostgreSQL and PgBouncer refuse to run as root, so under root every server runs as {@code nobody}. */
public final class ServerAccount {
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private ServerAccount() {}

    public static Path own(Path tree) {
        if (ROOT) {
            Child.run("chown", "-R", "65534:65534", tree.toString()).orFail();
        }
        return tree;
    }

    public static ProcessBuilder command(Path directory, List<String> command) {
        List<String> line = new ArrayList<>();
        if (ROOT) {
            line.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        line.addAll(command);
        ProcessBuilder builder = new ProcessBuilder(line).directory(directory.toFile());
        builder.environment().put("HOME", directory.toString());
        builder.environment().put("LC_ALL", "C");
        return builder;
    }
}
