package advisorylock.config;

import advisorylock.config.Endpoint.TlsMode;
import advisorylock.lock.Engine;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads how to reach a cluster's members, from its URL and its other settings. */
final class EndpointReader {
    private static final List<TlsMode> TLS_MODES =
            List.of(TlsMode.DISABLE, TlsMode.REQUIRE, TlsMode.VERIFY_CA, TlsMode.VERIFY_FULL);

    /** Thousands of clusters may name the same files. */
    private final Set<TlsFiles> validated = new HashSet<>();

    /** The members, or none if the URL is unusable. */
    List<Endpoint> read(Section cluster) {
        Optional<DatabaseUrl> parsed = cluster.required("url", DatabaseUrl::parse);
        DatabaseUrl url = parsed.orElse(new DatabaseUrl(Engine.POSTGRESQL, List.of(), "", Map.of()));

        Optional<String> user = either(
                cluster,
                "user",
                cluster.optional("user", String::strip).filter(name -> !name.isEmpty()),
                url.parameter(DatabaseUrl.USER));
        if (user.isEmpty() && parsed.isPresent()) {
            cluster.error(
                    "user",
                    "this setting is missing; add it, or write the user into the URL, as in postgresql://user@host");
        }
        Secret password = password(cluster, url);

        Section tls = cluster.section("tls", "mode", "ca-file", "cert-file", "key-file");
        Optional<TlsMode> mode =
                either(tls, "mode", tls.optional("mode", text -> Spelling.oneOf(text, TLS_MODES)), url.tlsMode());
        TlsFiles files = new TlsFiles(
                file(tls, "ca-file", url, DatabaseUrl.CA_FILE),
                file(tls, "cert-file", url, DatabaseUrl.CERT_FILE),
                file(tls, "key-file", url, DatabaseUrl.KEY_FILE));
        if (validated.add(files)) {
            cluster.attempt(cluster.has("tls") ? "tls" : "url", files::validated);
        }

        String database = url.database().isEmpty() ? "postgres" : url.database();
        Map<String, String> options = new HashMap<>(url.driverOptions());
        options.computeIfPresent(
                "serverRSAPublicKeyFile",
                (option, path) -> cluster.attempt(
                                "url", () -> readable(cluster.resolve(path)).toString())
                        .orElse(path));
        return url.hosts().stream()
                .map(host -> new Endpoint(
                        url.engine(),
                        host,
                        host.host(),
                        database,
                        new Secret(user.orElse(""), null),
                        password,
                        null,
                        tlsMode(mode, host, files),
                        files,
                        options))
                .toList();
    }

    private static TlsMode tlsMode(Optional<TlsMode> given, Address host, TlsFiles files) {
        boolean hasCa = files.ca() != null;
        TlsMode mode = given.orElse(host.isLoopback() && !hasCa ? TlsMode.PREFER : TlsMode.VERIFY_FULL);
        // As in libpq, a CA that is given is used.
        return mode == TlsMode.REQUIRE && hasCa ? TlsMode.VERIFY_CA : mode;
    }

    private static Secret password(Section cluster, DatabaseUrl url) {
        Optional<Secret> inline = either(
                        cluster,
                        "password",
                        cluster.optional("password", Function.identity()),
                        url.parameter(DatabaseUrl.PASSWORD))
                .map(text -> new Secret(text, null));
        Optional<Secret> file =
                cluster.optional("password-file", path -> new Secret("", readable(cluster.resolve(path))));
        if (inline.isPresent() && cluster.has("password-file")) {
            cluster.error("password-file", "a password is given as well; keep one of them");
        }
        return file.or(() -> inline).orElse(Secret.NONE);
    }

    private static Path readable(Path file) {
        TextFile.read(file);
        return file;
    }

    private static @Nullable Path file(Section tls, String key, DatabaseUrl url, String parameter) {
        return either(
                        tls,
                        key,
                        tls.file(key),
                        url.parameter(parameter).flatMap(path -> tls.attempt(key, () -> tls.resolve(path))))
                .orElse(null);
    }

    private static <T> Optional<T> either(Section section, String key, Optional<T> setting, Optional<T> inUrl) {
        if (setting.isPresent() && inUrl.isPresent() && !setting.equals(inUrl)) {
            section.error(key, "the URL gives a different one; keep one of them");
        }
        return setting.or(() -> inUrl);
    }
}
