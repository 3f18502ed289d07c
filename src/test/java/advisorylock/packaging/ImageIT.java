package advisorylock.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Child;
import advisorylock.harness.Configs;
import advisorylock.harness.Coverage;
import advisorylock.harness.Engine;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launchers;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The image's trimmed runtime, made without an engine by running the Dockerfile's own jlink step. */
class ImageIT {
    private static final Path JDK = Path.of(System.getProperty("java.home"));

    private static Path runtime;

    @BeforeEach
    void linkOnce() throws Exception {
        if (!Files.isDirectory(JDK.resolve("jmods"))) {
            throw Coverage.skip("a JDK with jmods, to build the image's runtime");
        }
        if (runtime == null) {
            String step = Files.readString(Path.of("Dockerfile"))
                    .replace("\\\n", "")
                    .lines()
                    .filter(line -> line.startsWith("RUN jlink"))
                    .findFirst()
                    .orElseThrow();
            Path build = Scratch.directory("build");
            ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", step.substring("RUN ".length()));
            shell.environment().put("PATH", JDK.resolve("bin").toString());
            Child.run(shell.directory(build.toFile())).orFail();
            // The second stage has it under another path, which the class-data archive must survive.
            runtime = Files.move(build.resolve("runtime"), Scratch.path("java"));
        }
    }

    @Test
    void runtimeHasEveryModuleThatOurCodeUses() {
        String jar = "target/advisory-lock-exporter/lib/advisory-lock-exporter-" + Archive.VERSION + ".jar";
        String used = Child.run(JDK + "/bin/jdeps", "--ignore-missing-deps", "--print-module-deps", jar)
                .orFail()
                .stdout();

        assertThat(Child.run(runtime + "/bin/java", "--list-modules").stdout().lines())
                .map(module -> module.replaceFirst("@.*", ""))
                .containsAll(List.of(used.strip().split(",", -1)))
                .doesNotContain("java.desktop", "jdk.compiler");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void daemonSamplesOverVerifiedTlsWithNowhereToWrite(Engine engine) {
        CertificateAuthority ca = new CertificateAuthority();
        CertificateAuthority.Identity client = ca.issue("lock_exporter");
        String tls = "tls { mode = verify-full, ca-file = \"%s\", cert-file = \"%s\", key-file = \"%s\" }"
                .formatted(ca.caFile(), client.certFile(), client.keyFile());
        Path missing = Scratch.path("missing");

        try (Server server = Launchers.first(engine).start(ca.serverSettings(engine, "127.0.0.1"))) {
            // With -Xshare:on the JVM starts only if it can use the class-data archive.
            MainJob.assertDoneBy(
                    ExporterCommand.withConfig(Configs.fast(server.cluster("db", tls)))
                            .env("JAVA_HOME", runtime.toString())
                            .env("JAVA_OPTS", "-Xshare:on -Djava.io.tmpdir=" + missing),
                    server);
        }
    }
}
