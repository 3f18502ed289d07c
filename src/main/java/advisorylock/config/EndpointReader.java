package advisorylock.config;

import advisorylock.config.ConnectionParameters.Parameter;
import advisorylock.config.Endpoint.TlsMode;
import advisorylock.lock.Problem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads how to reach one cluster's members, from its URL and its other settings. */
final class EndpointReader {
    private static final List<TlsMode> TLS_MODES =
            List.of(TlsMode.DISABLE, TlsMode.REQUIRE, TlsMode.VERIFY_CA, TlsMode.VERIFY_FULL);

    /** So that one cluster's file cannot take the whole configuration past its limit of members. */
    private static final int MAX_HOSTS_IN_URL_FILE = 100;

    private enum Auth {
        PASSWORD,
        AWS_IAM
    }

    /** There are no members if the URL is unusable. */
    record Members(
            List<Endpoint> endpoints,
            @Nullable Path urlFile,
            @Nullable Problem unreadableUrl) {
        int countForLimits() {
            return Math.max(1, endpoints.size());
        }
    }

    private final ConfigNode cluster;
    private final String defaultScheme;
    private final Optional<Secret> user;
    private final Optional<Secret> password;
    private final Endpoint.@Nullable AwsIam awsIam;
    private final Optional<TlsMode> tlsMode;
    private final Optional<Path> caFile;
    private final Optional<Path> certFile;
    private final Optional<Path> keyFile;

    /** Takes a setting and what is wrong with it. A bad URL in a file is the cluster's problem, not the configuration's. */
    private final BiConsumer<String, String> urlError;

    private final List<String> urlFileErrors = new ArrayList<>();

    EndpointReader(ConfigNode cluster, String defaultScheme) {
        this.defaultScheme = defaultScheme;
        this.cluster = cluster;
        urlError = cluster.has("url-file") ? (key, message) -> urlFileErrors.add(key + ": " + message) : cluster::error;
        for (String key : List.of("url", "user", "password")) {
            if (cluster.has(key) && cluster.has(key + "-file")) {
                cluster.error(key + "-file", "a " + key + " is given as well; keep one of them");
            }
        }
        user = secret("user", String::strip).filter(name -> !name.equals(Secret.NONE));
        password = secret("password", Function.identity());
        awsIam = awsIam();
        ConfigNode tls = cluster.object("tls", "mode ca-file cert-file key-file");
        tlsMode = tls.optional("mode", text -> ValueParsers.oneOf(text, TLS_MODES));
        caFile = tls.file("ca-file");
        certFile = tls.file("cert-file");
        keyFile = tls.file("key-file");
        if (awsIam != null && password.isPresent()) {
            cluster.error("auth", "aws-iam logs in with a token; remove the password");
        }
    }

    private Optional<Secret> secret(String key, Function<String, String> parser) {
        Optional<Secret> inline = cluster.optional(key, parser).map(Secret::of);
        Optional<Secret> inFile = cluster.file(key + "-file").map(file -> new Secret("", file));
        inFile.ifPresent(secret -> cluster.checkFiles(key + "-file", secret, Secret::reveal));
        return inFile.or(() -> inline);
    }

    private Endpoint.@Nullable AwsIam awsIam() {
        Optional<Auth> auth = cluster.optional("auth", text -> ValueParsers.oneOf(text, List.of(Auth.values())));
        Optional<String> region = cluster.optional("aws-region", text -> {
            if (!text.strip().matches("[a-z]{2,8}(-[a-z]{1,16}){1,3}-\\d{1,2}")) {
                throw new BadValue("write a region, such as eu-west-1");
            }
            return text.strip();
        });
        if (auth.equals(Optional.of(Auth.AWS_IAM))) {
            return new Endpoint.AwsIam(region.orElse(""));
        }
        if (region.isPresent() && (auth.isPresent() || !cluster.has("auth"))) {
            cluster.error("aws-region", "this is used only with auth = aws-iam; add that, or remove this");
        }
        return null;
    }

    Members read() {
        if (!cluster.has("url-file")) {
            return new Members(
                    cluster.required("url", this::parse).map(this::endpoints).orElse(List.of()), null, null);
        }
        Path file = cluster.file("url-file").orElse(null);
        if (file == null) {
            return new Members(List.of(), null, null);
        }
        try {
            List<Endpoint> endpoints = endpoints(parse(TextFile.read(file)));
            if (endpoints.size() > MAX_HOSTS_IN_URL_FILE) {
                throw new BadValue("it lists more than " + MAX_HOSTS_IN_URL_FILE + " hosts");
            }
            if (urlFileErrors.isEmpty()) {
                return new Members(endpoints, file, null);
            }
        } catch (BadValue e) {
            urlFileErrors.add(e.getMessage());
        }
        String cause = String.join("; ", urlFileErrors);
        cluster.unreadableFile("url-file", cause);
        return new Members(
                List.of(),
                file,
                new Problem(
                        Problem.Reason.AUTH,
                        "url-file gives no usable URL: " + cause,
                        "Put the database's URL in " + file + ". The exporter reads it again when it changes."));
    }

    private List<Endpoint> endpoints(ConnectionString url) {
        Optional<Secret> login = either("user", user, url.get(Parameter.USER).map(Secret::of));
        if (login.isEmpty() && !cluster.hasError("user") && !cluster.hasError("user-file")) {
            urlError.accept(
                    "user", "no user is given; set one, or write the user into the URL, as in postgresql://user@host");
        }
        Optional<Secret> passwordInUrl = url.get(Parameter.PASSWORD).map(Secret::of);
        if (awsIam != null && passwordInUrl.isPresent()) {
            urlError.accept("auth", "aws-iam logs in with a token; remove the password from the URL");
        }
        Secret secret = either("password", password, passwordInUrl).orElse(Secret.NONE);
        Optional<TlsMode> mode = either("tls.mode", tlsMode, url.tlsMode());
        if (awsIam != null && mode.orElse(TlsMode.REQUIRE).compareTo(TlsMode.REQUIRE) < 0) {
            urlError.accept("auth", "aws-iam needs TLS; use the TLS mode verify-full, verify-ca or require");
        }
        TlsFiles files = tlsFiles(url);
        if (mode.equals(Optional.of(TlsMode.DISABLE)) && (files.ca() != null || files.certificate() != null)) {
            cluster.warn("tls", "TLS is disabled, so its files are not used");
        }
        Map<String, String> options = driverOptions(url);
        return url.hosts().stream()
                .map(host -> new Endpoint(
                        url.engine(),
                        host,
                        host.host(),
                        url.get(Parameter.DATABASE).orElse("postgres"),
                        login.orElse(Secret.NONE),
                        secret,
                        awsIam,
                        tlsMode(mode, host, files),
                        files,
                        options))
                .toList();
    }

    private ConnectionString parse(String text) {
        return ConnectionString.parse(text, defaultScheme);
    }

    private Map<String, String> driverOptions(ConnectionString url) {
        Map<String, String> options = new HashMap<>();
        for (Parameter option : ConnectionParameters.forDriver(url.engine())) {
            Optional<String> value = url.get(option);
            if (option == Parameter.SERVER_KEY_FILE) {
                Optional<Path> file = value.flatMap(this::resolve);
                file.ifPresent(path -> cluster.checkFiles("url", path, TextFile::read));
                value = file.map(Path::toString);
            }
            value.ifPresent(text -> options.put(option.names().get(0), text));
        }
        return Map.copyOf(options);
    }

    private TlsFiles tlsFiles(ConnectionString url) {
        TlsFiles files = new TlsFiles(
                file("tls.ca-file", caFile, url.get(Parameter.CA_FILE)),
                file("tls.cert-file", certFile, url.get(Parameter.CERT_FILE)),
                file("tls.key-file", keyFile, url.get(Parameter.KEY_FILE)));
        if ((files.certificate() == null) != (files.key() == null)) {
            urlError.accept(
                    "tls", "cert-file and key-file go together; give both (a CA belongs in ca-file or sslrootcert)");
        } else {
            cluster.checkFiles(cluster.has("tls") ? "tls" : "url", files, TlsFiles::validated);
        }
        return files;
    }

    private TlsMode tlsMode(Optional<TlsMode> given, Address host, TlsFiles files) {
        boolean hasCa = files.ca() != null;
        TlsMode onLoopback = awsIam == null ? TlsMode.PREFER : TlsMode.REQUIRE;
        TlsMode mode = given.orElse(host.isLoopback() && !hasCa ? onLoopback : TlsMode.VERIFY_FULL);
        // As in libpq, a CA that is given is used.
        return mode == TlsMode.REQUIRE && hasCa ? TlsMode.VERIFY_CA : mode;
    }

    private @Nullable Path file(String key, Optional<Path> setting, Optional<String> inUrl) {
        return either(key, setting, inUrl.flatMap(this::resolve)).orElse(null);
    }

    private Optional<Path> resolve(String pathInUrl) {
        try {
            return Optional.of(cluster.resolvePath(pathInUrl));
        } catch (BadValue e) {
            urlError.accept("url", String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    private <T> Optional<T> either(String key, Optional<T> setting, Optional<T> inUrl) {
        if (setting.isPresent() && inUrl.isPresent() && !setting.equals(inUrl)) {
            urlError.accept(key, "this is set in the URL as well; keep one of them");
        }
        return setting.or(() -> inUrl);
    }
}
