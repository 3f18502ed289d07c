package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Configs;
import advisorylock.harness.Coverage;
import advisorylock.harness.Engine;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launchers;
import advisorylock.harness.Programs;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher of a read-only install, in a path with spaces. */
class LauncherIT {
    private static final Archive ARCHIVE = Archive.unpackInto("my apps");

    @BeforeAll
    static void makeReadOnly() {
        Programs.run("chmod", "-R", "a-w", ARCHIVE.home().toString()).orFail();
    }

    @AfterAll
    static void allowCleaningUp() {
        Programs.run("chmod", "-R", "u+w", ARCHIVE.home().toString()).orFail();
    }

    @Test
    void unprivilegedUserRunsItThroughSymbolicLinks() throws Exception {
        Path absolute = Files.createSymbolicLink(Scratch.path("absolute link"), ARCHIVE.launcher());
        Path relative = Files.createSymbolicLink(Scratch.path("relative link"), absolute.getFileName());
        String dropRoot = "root".equals(System.getProperty("user.name"))
                ? Programs.require("setpriv") + " --reuid=65534 --regid=65534 --clear-groups"
                : "";
        Path shell = Scratch.file("shell", "#!/bin/sh\ncd / && exec %s '%s' \"$@\"\n".formatted(dropRoot, relative));
        assertThat(shell.toFile().setExecutable(true)).isTrue();

        try (Server server = Launchers.first(Engine.POSTGRESQL).shared()) {
            MainJob.assertDoneBy(sampling(server).program(shell).env("HOME", "/nonexistent"), server);
        }
    }

    @Test
    void runsOnJava25() {
        String javaHome = System.getenv("JAVA_25_HOME");
        if (javaHome == null) {
            throw Coverage.skip("JDK 25: set JAVA_25_HOME");
        }
        assertThat(version(javaHome, "-showversion").orFail().stderr()).contains("version \"25");

        try (Server server = Launchers.first(Engine.POSTGRESQL).shared()) {
            MainJob.assertDoneBy(sampling(server).program(ARCHIVE.launcher()).env("JAVA_HOME", javaHome), server);
        }
    }

    @Test
    void javaOptsOverrideTheLeanDefaults() {
        String javaHome = System.getProperty("java.home");

        assertThat(version(javaHome, "-XX:+PrintCommandLineFlags").orFail().stdout())
                .contains("+UseSerialGC", "TieredStopAtLevel=1", "MaxRAMPercentage=60", Archive.VERSION);
        assertThat(version(javaHome, "-XX:+PrintCommandLineFlags -XX:TieredStopAtLevel=4 -Xmx64m -XX:+UseG1GC")
                        .orFail()
                        .stdout())
                .contains("+UseG1GC", "TieredStopAtLevel=4", "MaxHeapSize=67108864", Archive.VERSION)
                .doesNotContain("+UseSerialGC");
    }

    @Test
    void survivesAJdkThatLacksOneOfItsFlags() throws Exception {
        Path javaHome = Scratch.directory("later-jdk");
        Path java =
                Files.writeString(Files.createDirectory(javaHome.resolve("bin")).resolve("java"), """
                #!/bin/sh
                for argument; do
                  shift
                  case $argument in -XX:Tier3CompileThreshold=*) argument=-XX:Dropped=1; echo dropped >&2 ;; esac
                  set -- "$@" "$argument"
                done
                exec '%s/bin/java' "$@"
                """.formatted(
                                System.getProperty("java.home")));
        assertThat(java.toFile().setExecutable(true)).isTrue();

        Result result = version(javaHome.toString(), "").orFail();
        assertThat(result.stderr()).contains("dropped");
        assertThat(result.stdout()).contains(Archive.VERSION);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:MaxRAMPercentge=50", "-Xmz64m", "-Xmx64mb"})
    void typoInJavaOptsIsRefused(String typo) {
        Result result = version(System.getProperty("java.home"), typo);

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains("JAVA_OPTS", typo.replace("-XX:", ""));
    }

    @Test
    void missingJavaIsExplained() {
        Result result = version(Scratch.path("no-java").toString(), "");

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains("Java 17", "JAVA_HOME");
    }

    private static ExporterCommand sampling(Server server) {
        return ExporterCommand.withConfig(Configs.fast(server.cluster("db")));
    }

    private static Result version(String javaHome, String javaOpts) {
        return ExporterCommand.withoutConfig()
                .program(ARCHIVE.launcher())
                .env("JAVA_HOME", javaHome)
                .env("JAVA_OPTS", javaOpts)
                .run("--version");
    }
}
