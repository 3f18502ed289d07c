package advisorylock.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Loads a configuration that is expected to be valid. */
public final class TestConfig {
    private TestConfig() {}

    public static Settings load(String text) {
        try {
            Path file = Files.createTempFile("exporter", ".conf");
            try {
                return new SettingsLoader(Files.writeString(file, text), Map.of(), null).load();
            } finally {
                Files.delete(file);
            }
        } catch (IOException | InvalidConfiguration e) {
            throw new AssertionError(e);
        }
    }
}
