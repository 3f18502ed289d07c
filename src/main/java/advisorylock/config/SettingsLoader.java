package advisorylock.config;

import static java.util.Objects.requireNonNullElse;

import advisorylock.lock.Engine;
import advisorylock.rule.Catalogue;
import advisorylock.rule.Policy;
import advisorylock.rule.RuleList;
import advisorylock.rule.Rules;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads the configuration. Start-up, reload and the commands all come through here. */
public final class SettingsLoader {
    public static final String URL_VARIABLE = "DATA_SOURCE_NAME";

    private static final int MAX_MEMBERS = 5_000;
    private static final int MAX_RULES = 1_000;

    /** Each name has about ten series on each member. */
    private static final int MAX_NAMES_ON_MEMBERS = 100_000;

    private static final int HEAP_PER_NAME_ON_MEMBER = 16 * 1024;

    private enum Discovery {
        STATIC,
        DNS
    }

    private final @Nullable Path file;
    private final Map<String, String> environment;
    private final @Nullable Address listenAddress;

    /** A listen address, if given, overrides the file's. */
    public SettingsLoader(@Nullable Path file, Map<String, String> environment, @Nullable Address listenAddress) {
        this.file = file;
        this.environment = environment;
        this.listenAddress = listenAddress;
    }

    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    public Settings load() throws InvalidConfiguration {
        Settings settings = file == null ? fromEnvironment() : fromFile(file);
        return listenAddress == null ? settings : settings.withListenAddress(listenAddress);
    }

    private Settings fromEnvironment() throws InvalidConfiguration {
        if (environment.getOrDefault(URL_VARIABLE, "").isBlank()) {
            throw new InvalidConfiguration(List.of("no database is configured: pass --config.file=FILE, or set "
                    + URL_VARIABLE + " to a URL such as postgresql://user:password@host:5432/postgres"));
        }
        try {
            return read(new ConfigFile(
                    URL_VARIABLE, Path.of(""), "clusters = [{ name = default, url = ${" + URL_VARIABLE + "} }]"));
        } catch (InvalidConfiguration e) {
            // The user wrote no file, so its line and path would only confuse.
            throw new InvalidConfiguration(e.errors().stream()
                    .map(error -> error.replaceFirst(":1: clusters\\[0]\\.(url: )?", ": "))
                    .toList());
        }
    }

    private Settings fromFile(Path path) throws InvalidConfiguration {
        if (path.toString().matches("(?s)(jdbc:)?\\w{2,}:/.*")) {
            throw new InvalidConfiguration(
                    List.of("--config.file takes the path of a file; a database's URL goes in " + URL_VARIABLE));
        }
        String text;
        try {
            text = TextFile.read(path);
        } catch (BadValue e) {
            throw new InvalidConfiguration(List.of(String.valueOf(e.getMessage())));
        }
        return read(new ConfigFile(
                path.toString(), requireNonNullElse(path.toAbsolutePath().getParent(), path), text));
    }

    private Settings read(ConfigFile document) throws InvalidConfiguration {
        ConfigNode root = document.parse(
                environment, "sampling", "unnamed", "detail", "known-locks", "clusters", "locks", "web", "storage");
        if (!root.has("clusters")) {
            root.error(
                    "clusters",
                    "this setting is missing; add clusters = [ { name = main, url = \"postgresql://host\", user = ... } ]");
        }
        List<ConfigNode> clusters = root.list("clusters");
        List<ConfigNode> globalRules = root.list("locks");
        List<List<ConfigNode>> ownRules =
                clusters.stream().map(cluster -> cluster.list("locks")).toList();
        int ruleCount =
                globalRules.size() + ownRules.stream().mapToInt(List::size).sum();
        if (ruleCount > MAX_RULES) {
            throw document.fatal(
                    0,
                    "there are " + ruleCount + " rules, and the limit is " + MAX_RULES
                            + "; cover families of keys with *");
        }
        List<EndpointReader.Members> read = members(document, clusters);
        List<List<Endpoint>> members =
                read.stream().map(EndpointReader.Members::endpoints).toList();
        if (clusters.isEmpty()) {
            root.warn("clusters", "the list is empty, so no database is watched");
        }
        if (file != null && !environment.getOrDefault(URL_VARIABLE, "").isBlank() && !document.mentions(URL_VARIABLE)) {
            root.warn(
                    "clusters",
                    URL_VARIABLE
                            + " is set, but is not used beside a configuration file; unset it, or add a cluster with url = ${"
                            + URL_VARIABLE + "}");
        }

        refuseTooManySeries(
                document,
                IntStream.range(0, clusters.size())
                        .mapToLong(i -> members.get(i).size()
                                * (1L + globalRules.size() + ownRules.get(i).size()))
                        .sum());

        ConfigNode limits = root.section("unnamed", "max-hold", "max-wait", "severity");
        Policy unnamed = Policy.unnamed(
                limits.orDefault("max-hold", RuleReader::limit),
                limits.orDefault("max-wait", RuleReader::limit),
                limits.orDefault("severity", RuleReader::severity));
        Catalogue catalogue = root.orDefault("known-locks", ValueParsers::trueOrFalse) ? new Catalogue(unnamed) : null;
        RuleList global =
                new RuleReader(unnamed, engines(members.stream().flatMap(List::stream)), false).read(globalRules);

        Map<String, Settings.Cluster> byName = new LinkedHashMap<>();
        for (int i = 0; i < clusters.size(); i++) {
            RuleList own = new RuleReader(unnamed, engines(members.get(i).stream()), true).read(ownRules.get(i));
            String name = clusters.get(i).name().orElse(null);
            if (name != null
                    && byName.put(
                                    name,
                                    new Settings.Cluster(
                                            name,
                                            members.get(i),
                                            new Rules(own, global, catalogue, unnamed),
                                            clusters.get(i)
                                                    .optional("team", ValueParsers::label)
                                                    .orElse(""),
                                            clusters.get(i)
                                                    .optional("replicas-only", ValueParsers::trueOrFalse)
                                                    .orElse(false),
                                            clusters.get(i)
                                                    .optional(
                                                            "discovery",
                                                            text -> ValueParsers.oneOf(
                                                                    text, List.of(Discovery.values())))
                                                    .equals(Optional.of(Discovery.DNS)),
                                            read.get(i).unreadableUrl()))
                            != null) {
                clusters.get(i)
                        .error(
                                "name",
                                "the name " + name
                                        + " is repeated; give each cluster its own, or list its members in one url");
            }
        }
        int maxKeys = root.section("detail", "max-keys")
                .orDefault("max-keys", text -> ValueParsers.wholeNumber(text, 0, 10_000));
        Settings settings = new Settings(
                sampling(root),
                maxKeys,
                List.copyOf(byName.values()),
                ruleCount,
                web(root),
                storage(root),
                read.stream()
                        .map(EndpointReader.Members::urlFile)
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList(),
                document.warnings(),
                document.unreadableFiles());
        document.throwIfInvalid();
        return settings;
    }

    private static List<EndpointReader.Members> members(ConfigFile document, List<ConfigNode> clusters)
            throws InvalidConfiguration {
        List<EndpointReader.Members> members = new ArrayList<>();
        int count = 0;
        for (ConfigNode cluster : clusters) {
            EndpointReader.Members endpoints = new EndpointReader(cluster.allowOnly(
                            "name",
                            "url",
                            "url-file",
                            "user",
                            "user-file",
                            "password",
                            "password-file",
                            "auth",
                            "aws-region",
                            "tls",
                            "discovery",
                            "replicas-only",
                            "team",
                            "locks"))
                    .read();
            members.add(endpoints);
            count += Math.max(1, endpoints.endpoints().size());
            if (count > MAX_MEMBERS) {
                throw document.fatal(
                        cluster.line(),
                        "there are more members than the limit of " + MAX_MEMBERS
                                + "; share the clusters among several exporters");
            }
        }
        return members;
    }

    private static void refuseTooManySeries(ConfigFile document, long namesOnMembers) throws InvalidConfiguration {
        long limit = Math.min(MAX_NAMES_ON_MEMBERS, Runtime.getRuntime().maxMemory() / HEAP_PER_NAME_ON_MEMBER);
        if (namesOnMembers > limit) {
            throw document.fatal(
                    0,
                    "members times lock names is " + namesOnMembers + ", each with about ten series, and the limit is "
                            + limit + (limit < MAX_NAMES_ON_MEMBERS ? " with this much memory" : "")
                            + "; move rules into the clusters that use them, or share the clusters among several exporters");
        }
    }

    private static Set<Engine> engines(Stream<Endpoint> members) {
        return members.map(Endpoint::engine).collect(Collectors.toSet());
    }

    private static Settings.Sampling sampling(ConfigNode root) {
        ConfigNode sampling = root.section("sampling", "interval", "timeout", "max-locks");
        return new Settings.Sampling(
                sampling.orDefault("interval", text -> ValueParsers.duration(text, "250ms", "1h")),
                sampling.orDefault("timeout", text -> ValueParsers.duration(text, "100ms", "10m")),
                sampling.orDefault("max-locks", text -> ValueParsers.wholeNumber(text, 1, 10_000_000)));
    }

    private static Settings.Storage storage(ConfigNode root) {
        ConfigNode storage = root.section("storage", "path", "peers");
        return new Settings.Storage(storage.file("path").orElse(null), storage.values("peers", SettingsLoader::peer));
    }

    private static URI peer(String text) {
        try {
            URI url = new URI(text.strip());
            if (Set.of("http", "https").contains(String.valueOf(url.getScheme()))
                    && url.getHost() != null
                    && url.getPort() <= 65535
                    && url.getUserInfo() == null
                    && url.getQuery() == null
                    && url.getFragment() == null) {
                return url;
            }
        } catch (URISyntaxException e) {
            // Refused below, like any other text that is no such URL.
        }
        throw new BadValue(
                "write the URL of another exporter, such as \"http://locks-peers:10187\", with no user or query");
    }

    private static Settings.Web web(ConfigNode root) {
        ConfigNode web = root.section("web", "listen-address", "tls", "bearer-token-file");
        ConfigNode tls = web.section("tls", "cert-file", "key-file", "client-ca-file");
        TlsFiles files = null;
        if (web.has("tls")) {
            TlsFiles given = new TlsFiles(
                    tls.file("client-ca-file").orElse(null),
                    tls.required("cert-file", tls::resolve).orElse(null),
                    tls.required("key-file", tls::resolve).orElse(null));
            files = given.certificate() == null || given.key() == null
                    ? null
                    : web.attempt("tls", given::validated).orElse(null);
        }
        Optional<Secret> token = web.optional("bearer-token-file", path -> {
            Secret secret = new Secret("", web.resolve(path));
            secret.revealToken();
            return secret;
        });
        return new Settings.Web(web.orDefault("listen-address", Address::toListenOn), files, token.orElse(null));
    }
}
