package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Child;
import advisorylock.harness.Configs;
import advisorylock.harness.Coverage;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launchers;
import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.ServerAccount;
import advisorylock.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThreadLimitIT {
    private static final int MEMBERS = 60;

    @Test
    void sixtyStalledMembersAllShowAProblemAndAllResumeWithOnlyFiftyThreads() {
        Path launcher = launcherWithFiftyThreads();
        try (Server server = Launchers.first(Engine.POSTGRESQL).shared();
                Relay relay = new Relay(server)) {
            relay.set(Relay.Mode.FREEZE);
            String config = Configs.fast(IntStream.range(0, MEMBERS)
                            .mapToObj(i -> Configs.cluster("db" + i, Configs.url(server.engine(), relay.member())))
                            .toArray(String[]::new))
                    + "sampling { interval = 1s, timeout = 3s }";
            try (Exporter exporter = Planted.command(config).program(launcher).start()) {
                Wait.patiently().until(() -> exporter.log().contains("could not start a thread"));
                exporter.await(scrape -> assertThat(scrape.problems()).hasSize(MEMBERS));

                relay.set(Relay.Mode.PASS);
                exporter.await(scrape ->
                        assertThat(scrape.all("member_up")).hasSize(MEMBERS).allMatch(up -> up.value() == 1));
                Planted.assertHidden(exporter);
            }
        }
    }

    /** The limit does not bind root, and it counts all of a user's threads unless they have a namespace of their own. */
    private static Path launcherWithFiftyThreads() {
        Path home = Scratch.path("exporter");
        Child.run("cp", "-R", ExporterCommand.PACKAGED.getParent().getParent().toString(), home.toString())
                .orFail();
        List<String> limit = List.of(Programs.require("unshare"), "--user", Programs.require("prlimit"), "--nproc=50");
        ProcessBuilder limited = ServerAccount.command(ServerAccount.own(home), limit);
        String prefix = String.join(" ", limited.command());
        limited.command().add("true");
        if (Child.run(limited).exitCode() != 0) {
            throw Coverage.skip("user namespaces");
        }
        Path launcher = Scratch.file(
                "limited", "#!/bin/sh\ncd / && exec " + prefix + " " + home + "/bin/advisory-lock-exporter \"$@\"\n");
        assertThat(launcher.toFile().setExecutable(true)).isTrue();
        return launcher;
    }
}
