package advisorylock.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.config.SettingsLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloaderTest {
    @AutoClose
    private final CapturedLog log = new CapturedLog();

    private final List<Settings> applied = new ArrayList<>();

    @TempDir
    private Path directory;

    private Reloader reloader;

    @Test
    void aChangeIsLoadedOnceAndOnlyAfterItHasSettled() throws Exception {
        start(cluster("first"));
        Duration wait = poll();
        write("exporter.conf", "clusters = []");
        wait = wait.plus(poll());
        write("exporter.conf", cluster("second"));
        poll();
        assertThat(applied).isEmpty();
        poll();
        poll();
        assertThat(applied)
                .extracting(settings -> settings.clusters().get(0).name())
                .containsExactly("second");
        assertThat(wait).isLessThan(Duration.ofSeconds(10));
    }

    @Test
    void theSameTextWrittenAgainIsNoChange() throws Exception {
        start(cluster("first"));
        write("exporter.conf", cluster("first"));
        poll();
        poll();
        assertThat(applied).isEmpty();
    }

    @Test
    void aRefusalIsLoggedOnceAndRetriedUntilTheMissingFileAppears() throws Exception {
        start(cluster("first"));
        Reloader.Status before = reloader.status();
        write("exporter.conf", cluster("second") + "web.bearer-token-file = token");
        for (int i = 0; i < 10; i++) {
            poll();
        }
        assertThat(log.lines("reload refused")).hasSize(1);
        assertThat(reloader.status()).isEqualTo(new Reloader.Status(false, before.loadedAt()));
        assertThat(reloader.settings().clusters().get(0).name()).isEqualTo("first");

        write("token", "a-secret");
        poll();
        poll();
        assertThat(applied).hasSize(1);
        assertThat(reloader.status().lastReloadSuccessful()).isTrue();
    }

    @Test
    void aConfigurationThatCannotBeAppliedIsNotAdopted() throws Exception {
        start(cluster("first"));
        write("exporter.conf", cluster("second"));
        reloader.reload(next -> {
            throw new InvalidConfiguration(List.of("no"));
        });
        assertThat(reloader.status().lastReloadSuccessful()).isFalse();
        assertThat(reloader.settings().clusters().get(0).name()).isEqualTo("first");
    }

    @Test
    void aChangedUrlFileIsAChangeToo() throws Exception {
        write("url", "postgres://u@127.0.0.1:1");
        start("clusters = [{ name = db, url-file = url }]");
        write("url", "postgres://u@127.0.0.1:2");
        poll();
        poll();
        assertThat(applied)
                .extracting(
                        settings -> settings.clusters().get(0).members().get(0).name())
                .containsExactly("127.0.0.1:2");
    }

    @Test
    void warningsAreLogged() throws Exception {
        start(cluster("first"));
        write("exporter.conf", "clusters = []");
        reloader.reload(applied::add);
        assertThat(log.lines("no database is watched")).hasSize(1);
    }

    private void start(String config) throws IOException, InvalidConfiguration {
        reloader = new Reloader(new SettingsLoader(write("exporter.conf", config), Map.of(), null));
    }

    private Duration poll() {
        return reloader.poll(applied::add);
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    private static String cluster(String name) {
        return "clusters = [{ name = " + name + ", url = \"postgres://u@127.0.0.1\" }]\n";
    }
}
