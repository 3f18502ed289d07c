package advisorylock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Configs;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launchers;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ReloadIT {
    private static final String SUCCESSFUL = "exporter_config_last_reload_successful";

    @AutoClose
    private final Server server = Launchers.first(Engine.POSTGRESQL).shared();

    @Test
    void sighupRenamesHoldsKeepsTheirAgesAndLeavesUntouchedMembersConnected() {
        Planted.holder(server, "job").keepBusy();
        try (Relay kept = new Relay(server);
                Relay removed = new Relay(server);
                Exporter exporter = Planted.command(Configs.fast(via("kept", kept), via("removed", removed)))
                        .start()) {
            Members.awaitUp(exporter, "removed");
            exporter.await(scrape -> assertThat(age(scrape, "unnamed")).isGreaterThan(2));

            exporter.writeConfig(Configs.fast(via("kept", kept), server.cluster("added")) + rule("nightly"));
            exporter.signal("HUP");
            Scrape first = exporter.await(scrape -> age(scrape, "nightly"));
            assertThat(age(first, "nightly")).isGreaterThan(2);
            assertThat(first.where("db_cluster", "removed").series()).isEmpty();
            Members.awaitUp(exporter, "added");
            Wait.patiently().until(() -> removed.open() == 0);
            assertThat(kept.accepted()).isOne();
        }
    }

    @Test
    void noScrapeShowsHalfOfAReload() {
        String clusters = Configs.fast(
                IntStream.range(0, 20).mapToObj(i -> server.cluster("db" + i)).toArray(String[]::new));
        try (Exporter exporter = Planted.command(clusters + rule("rule0")).start()) {
            Members.awaitUp(exporter, "db0");
            for (int i = 1; i <= 10; i++) {
                exporter.writeConfig(clusters + rule("rule" + i));
                exporter.signal("HUP");
                Set<String> shown;
                do {
                    shown = exporter.scrape().series().stream()
                            .map(series -> series.label("lock"))
                            .filter(lock -> lock.startsWith("rule"))
                            .collect(Collectors.toSet());
                    assertThat(shown).hasSize(1);
                } while (!shown.contains("rule" + i));
            }
        }
    }

    @Test
    void changeIsNoticedWithoutASignalAlsoBehindASwappedLinkAndWithTheOldTime() throws IOException {
        // As Kubernetes mounts a ConfigMap.
        Path mount = Scratch.directory("mount");
        Path data = Files.createSymbolicLink(mount.resolve("..data"), directoryWith(config("first")));
        Path file = Files.createSymbolicLink(mount.resolve("exporter.conf"), Path.of("..data/exporter.conf"));
        try (Exporter exporter = ExporterCommand.withConfigFile(file).start()) {
            Members.awaitUp(exporter, "db");
            Path next = Files.createSymbolicLink(mount.resolve("..next"), directoryWith(config("other")));
            Files.move(next, data, StandardCopyOption.ATOMIC_MOVE);
            awaitRuleWithinTenSeconds(exporter, "other");

            FileTime modified = Files.getLastModifiedTime(file);
            Files.writeString(file, config("third"));
            Files.setLastModifiedTime(file, modified);
            awaitRuleWithinTenSeconds(exporter, "third");
        }
    }

    @Test
    void badFileLeavesTheLastGoodConfigurationRunningAndSetsTheGauge() {
        Planted.holder(server, "job");
        try (Exporter exporter = Planted.command(config("good")).start()) {
            Map.of(
                            "not valid HOCON",
                            "clusters = [ { url = postgresql://me:unquoted-secret@db/postgres } ]",
                            "interval",
                            config("bad") + "sampling.intervall = 1s",
                            "url",
                            Configs.fast(Configs.cluster("db", "postgresql://me:a/b#url-secret@db:x/postgres")),
                            "clusters",
                            "")
                    .forEach((complaint, text) -> {
                        int before =
                                exporter.logLines("reload refused", complaint).size();
                        exporter.writeConfig(text);
                        exporter.signal("HUP");
                        Wait.patiently()
                                .until(() -> exporter.logLines("reload refused", complaint)
                                                .size()
                                        > before);
                    });
            exporter.await(scrape -> assertThat(scrape.value(SUCCESSFUL)).isZero());
            assertThat(exporter.afterSamples(1).value("holders", "lock", "good"))
                    .isOne();
            Planted.assertHidden(exporter);

            exporter.writeConfig(config("good"));
            exporter.await(scrape -> assertThat(scrape.value(SUCCESSFUL)).isOne());
        }
    }

    @Test
    void clusterWhoseSecretIsMissingComesUpOnceThatAppears() {
        Path password = Scratch.path("password");
        try (Exporter exporter = Planted.command(config("good")).start()) {
            exporter.writeConfig(
                    Configs.fast(Members.withPasswordFile("late", server.url(), Account.MONITOR.user(), password)));
            Members.awaitDown(exporter, "late", "auth", "does not exist");
            exporter.await(scrape -> assertThat(scrape.value(SUCCESSFUL)).isOne());
            Members.replace(password, Account.MONITOR.password());
            Members.awaitUp(exporter, "late");
        }
    }

    @Test
    void aUrlFileIsFollowedWithoutASignalAndItsClusterIsNeverGreenWithoutOne() throws IOException {
        Path url = Scratch.path("url");
        String cluster = "{ name = db, url-file = \"%s\", user = %s, password = \"%s\" }"
                .formatted(url, Account.MONITOR.user(), Account.MONITOR.password());
        try (Exporter exporter = Planted.command(Configs.fast(cluster)).start()) {
            Members.awaitDown(exporter, "db", "auth", "member=url-file", url.toString());

            Members.replace(url, server.url());
            assertThat(Members.awaitUp(exporter, "db").one("member_up").label("member"))
                    .isEqualTo(server.member());

            assertThat(exporter.scrape().all("cluster_problem")).isEmpty();

            Files.delete(url);
            exporter.signal("HUP");
            exporter.await(scrape -> scrape.one("cluster_problem", "reason", "discovery"));
            assertThat(exporter.afterSamples(2).value("member_up", "member", server.member()))
                    .isOne();
        }
    }

    @Test
    void newListenAddressNeedsARestart() {
        int port = Scratch.freePort();
        String listen = config("good") + "web.listen-address = \"127.0.0.1:%d\"";
        try (Exporter exporter = Planted.command(listen.formatted(port)).startConfiguredFor(port)) {
            Members.awaitUp(exporter, "db");
            exporter.writeConfig(listen.formatted(Scratch.freePort()));
            exporter.signal("HUP");
            exporter.await(scrape -> assertThat(scrape.value(SUCCESSFUL)).isZero());
            assertThat(exporter.log()).contains("needs a restart");
        }
    }

    private static void awaitRuleWithinTenSeconds(Exporter exporter, String name) {
        Instant changed = Instant.now();
        Scrape reloaded = exporter.await(scrape -> scrape.one("holders", "lock", name));
        assertThat(reloaded.value("exporter_config_last_reload_success_timestamp_seconds"))
                .isLessThan(changed.toEpochMilli() / 1000.0 + 10);
    }

    private static Path directoryWith(String config) throws IOException {
        return Files.writeString(Scratch.directory("data").resolve("exporter.conf"), config)
                .getParent();
    }

    private String config(String ruleName) {
        return Configs.fast(server.cluster("db")) + rule(ruleName);
    }

    private static String rule(String name) {
        return "locks = [ { name = " + name + ", key = job } ]\n";
    }

    private static String via(String name, Relay relay) {
        return Configs.cluster(name, Configs.url(Engine.POSTGRESQL, relay.member()));
    }

    private static double age(Scrape scrape, String lock) {
        return scrape.value("held_age_seconds", "db_cluster", "kept", "lock", lock);
    }
}
