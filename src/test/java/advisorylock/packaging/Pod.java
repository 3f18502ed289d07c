package advisorylock.packaging;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Scratch;
import advisorylock.harness.Unchecked;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** A Deployment's pod without a cluster: its volumes are laid out under a scratch root, the way a kubelet does it. */
final class Pod {
    private final Path root = Scratch.directory("pod");
    private final JsonNode spec;

    /** {@code secrets} gives the keys and contents of the Secret with a name. */
    Pod(Manifests manifests, JsonNode deployment, Function<String, Map<String, String>> secrets) {
        spec = deployment.at("/spec/template/spec");
        sync(manifests, secrets);
    }

    /** The keys of a Secret as cert-manager writes it. */
    static Map<String, String> certificateSecret(CertificateAuthority ca, String name) {
        CertificateAuthority.Identity identity = ca.issue(name);
        return Unchecked.get(() -> Map.of(
                "ca.crt", Files.readString(ca.caFile()),
                "tls.crt", Files.readString(identity.certFile()),
                "tls.key", Files.readString(identity.keyFile())));
    }

    JsonNode container() {
        return spec.at("/containers/0");
    }

    /** The exporter with the container's arguments. The only name that it can look up is that of its peers, on loopback. */
    ExporterCommand command() {
        Path hosts = Scratch.file("hosts", "127.0.0.1 locks-advisory-lock-exporter-peers.monitoring.svc\n");
        return ExporterCommand.withoutConfig()
                .env("JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts)
                .flags(container()
                        .get("args")
                        .valueStream()
                        .map(argument -> argument.asText().replace("=/", "=" + root + "/"))
                        .toArray(String[]::new));
    }

    /** Brings the mounted files up to date with these ConfigMaps and Secrets. */
    void sync(Manifests manifests, Function<String, Map<String, String>> secrets) {
        Map<String, Map<String, String>> volumes = new HashMap<>();
        for (JsonNode volume : spec.get("volumes")) {
            Map<String, String> files = new HashMap<>();
            if (volume.has("secret")) {
                files.putAll(filesOf(volume.get("secret"), secrets));
            } else if (volume.has("configMap")) {
                manifests
                        .named("ConfigMap", volume.at("/configMap/name").asText())
                        .get("data")
                        .forEachEntry((key, text) ->
                                files.put(key, text.asText().replaceAll("/secrets/|/var/lib/", root + "$0")));
            }
            volumes.put(volume.get("name").asText(), files);
        }
        for (JsonNode mount : container().get("volumeMounts")) {
            if (mount.has("subPath")) {
                throw new AssertionError("A kubelet never updates a subPath: " + mount);
            }
            Path directory = Path.of(root + mount.get("mountPath").asText());
            Unchecked.run(() -> project(directory, volumes.get(mount.get("name").asText())));
        }
    }

    private static Map<String, String> filesOf(JsonNode volume, Function<String, Map<String, String>> secrets) {
        Map<String, String> secret = secrets.apply(volume.get("secretName").asText());
        Map<String, String> files = new HashMap<>();
        for (JsonNode item : volume.get("items")) {
            String contents = secret.get(item.get("key").asText());
            if (contents != null) {
                files.put(item.get("path").asText(), contents);
            } else if (!volume.path("optional").asBoolean()) {
                throw new AssertionError("A kubelet would not start the pod without " + item);
            }
        }
        return files;
    }

    /** Each file is a link through {@code ..data}, and an update swaps only that link. */
    private static void project(Path directory, Map<String, String> files) throws Exception {
        Path generation = Files.createTempDirectory(Files.createDirectories(directory), "..");
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(generation.resolve(file.getKey()), file.getValue());
            Path link = directory.resolve(file.getKey());
            if (!Files.exists(link, LinkOption.NOFOLLOW_LINKS)) {
                Files.createSymbolicLink(link, Path.of("..data", file.getKey()));
            }
        }
        Path next = Files.createSymbolicLink(directory.resolve("..data_tmp"), generation.getFileName());
        Files.move(next, directory.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    }
}
