package advisorylock.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The servers under test, from {@code -Dtest.servers} or {@code TEST_SERVERS}: a comma-separated list of {@code
 * embedded} (the default), {@code embedded-postgresql}, {@code embedded-mariadb}, installation prefixes, and {@code
 * docker:IMAGE}. An engine that the list lacks gets a launcher that skips its tests.
 */
public final class Launchers {
    private static final List<Launcher> ALL =
            parse(System.getProperty("test.servers", System.getenv().getOrDefault("TEST_SERVERS", "embedded")));

    private Launchers() {}

    /** The launchers of the given engines, or of all when none is given. */
    public static List<Launcher> of(Engine... engines) {
        return ALL.stream()
                .filter(launcher -> engines.length == 0 || List.of(engines).contains(launcher.engine()))
                .toList();
    }

    /** One launcher of any of the given engines, for a test that does not depend on the version. */
    public static Launcher first(Engine... engines) {
        return of(engines).get(0);
    }

    /** Whether the launcher starts servers, rather than skipping the test. */
    public static boolean isAvailable(Launcher launcher) {
        return !(launcher instanceof Missing);
    }

    private static List<Launcher> parse(String list) {
        List<Launcher> launchers = new ArrayList<>();
        for (String entry : list.strip().split("\\s*,\\s*", -1)) {
            switch (entry) {
                case "embedded" -> {
                    Embedded.postgres().ifPresent(launchers::add);
                    Embedded.mariadb().ifPresent(launchers::add);
                }
                case "embedded-postgresql" -> Embedded.postgres().ifPresent(launchers::add);
                case "embedded-mariadb" -> Embedded.mariadb().ifPresent(launchers::add);
                default ->
                    launchers.add(
                            entry.startsWith("docker:")
                                    ? new ContainerLauncher(entry.substring("docker:".length()))
                                    : BinaryLauncher.installed(Path.of(entry)));
            }
        }
        Arrays.stream(Engine.values())
                .filter(engine -> launchers.stream().noneMatch(launcher -> launcher.engine() == engine))
                .map(Missing::new)
                .toList()
                .forEach(launchers::add);
        return List.copyOf(launchers);
    }

    private record Missing(Engine engine) implements Launcher {
        @Override
        public Instance create() {
            throw Coverage.skip("a " + engine.id() + " server: add its installation prefix to TEST_SERVERS");
        }

        @Override
        public String toString() {
            return engine.id();
        }
    }
}
