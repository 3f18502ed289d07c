package advisorylock.config;

import static java.util.Objects.requireNonNullElse;

import advisorylock.lock.Engine;
import advisorylock.rule.Catalogue;
import advisorylock.rule.Policy;
import advisorylock.rule.RuleList;
import advisorylock.rule.Rules;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a parsed file into settings, and finds all of its errors in one run. */
final class SettingsReader {
    private enum Discovery {
        STATIC,
        DNS
    }

    private record ClusterEntry(ConfigNode node, EndpointReader.Members members) {}

    private final ConfigFile file;
    private final ConfigNode root;
    private final String defaultScheme;

    /** The default scheme is put before a URL that has none. It is empty where a URL needs its own. */
    SettingsReader(ConfigFile file, String defaultScheme) {
        this.file = file;
        this.root = file.root().allowOnly("clusters locks unnamed known-locks sampling detail storage web");
        this.defaultScheme = defaultScheme;
    }

    /** A listen address, if given, overrides the file's. */
    Settings read(@Nullable Address listenAddress) throws InvalidConfiguration {
        List<ClusterEntry> entries = clusterEntries();
        int ruleCount = countRules(entries);
        ConfigNode detail = root.object("detail", "max-keys");
        Stream<Path> urlFiles = entries.stream().flatMap(entry -> Stream.ofNullable(entry.members.urlFile()));
        Settings settings = new Settings(
                sampling(),
                detail.orDefault("max-keys", text -> ValueParsers.wholeNumber(text, 0, 10_000)),
                clusters(entries),
                ruleCount,
                web(listenAddress),
                storage(),
                urlFiles.distinct().toList(),
                file.diagnostics.warnings(),
                file.diagnostics.unreadableFiles());
        if (file.diagnostics.hasErrors()) {
            throw file.diagnostics.failure();
        }
        return settings;
    }

    private List<ClusterEntry> clusterEntries() throws InvalidConfiguration {
        if (!root.has("clusters")) {
            root.error(
                    "clusters",
                    "this setting is missing; add clusters = [ { name = main, url = \"postgresql://host\", user = ... } ]");
        } else if (root.sizeOfList("clusters") == 0) {
            root.warn("clusters", "the list is empty, so no database is watched");
        }
        file.enforce(Limit.MEMBERS, root.sizeOfList("clusters"));
        List<ClusterEntry> entries = new ArrayList<>();
        int memberCount = 0;
        for (ConfigNode node : root.objects("clusters")) {
            node.allowOnly("name url url-file user user-file password password-file auth aws-region tls discovery"
                    + " replicas-only team locks");
            EndpointReader.Members members = new EndpointReader(node, defaultScheme).read();
            entries.add(new ClusterEntry(node, members));
            memberCount += members.countForLimits();
            file.enforce(Limit.MEMBERS, memberCount);
        }
        return entries;
    }

    /** A list that several clusters share counts once. */
    private int countRules(List<ClusterEntry> entries) throws InvalidConfiguration {
        int globalCount = root.sizeOfList("locks");
        IdentityHashMap<Object, Integer> ownCounts = new IdentityHashMap<>();
        long namesOnMembers = 0;
        for (ClusterEntry entry : entries) {
            int ownCount = entry.node.sizeOfList("locks");
            ownCounts.put(entry.node.identityOf("locks"), ownCount);
            namesOnMembers += entry.members.countForLimits() * (1L + globalCount + ownCount);
        }
        int count = globalCount
                + ownCounts.values().stream().mapToInt(Integer::intValue).sum();
        file.enforce(Limit.RULES, count);
        file.enforce(Limit.NAMES_ON_MEMBERS, namesOnMembers);
        return count;
    }

    private List<Settings.Cluster> clusters(List<ClusterEntry> entries) {
        ConfigNode limits = root.object("unnamed", "max-hold max-wait severity");
        Policy unnamed = Policy.unnamed(
                limits.orDefault("max-hold", RuleReader::limit),
                limits.orDefault("max-wait", RuleReader::limit),
                limits.orDefault("severity", RuleReader::severity));
        Catalogue catalogue = root.orDefault("known-locks", ValueParsers::trueOrFalse) ? new Catalogue(unnamed) : null;
        RuleReader globalReader = new RuleReader(unnamed, catalogue, targets(entries));
        RuleList global = globalReader.read(root.objects("locks"));

        IdentityHashMap<Object, Map<RuleReader.Targets, Rules>> sharedRules = new IdentityHashMap<>();
        Set<String> names = new HashSet<>();
        List<Settings.Cluster> clusters = new ArrayList<>();
        for (ClusterEntry entry : entries) {
            ConfigNode node = entry.node;
            Optional<String> name = node.required("name", ValueParsers::label);
            if (name.isPresent() && !names.add(name.get())) {
                node.error(
                        "name",
                        "the name " + name.get()
                                + " is repeated; give each cluster its own, or list its members in one url");
            }
            Rules rules = sharedRules
                    .computeIfAbsent(node.identityOf("locks"), unread -> new HashMap<>())
                    .computeIfAbsent(
                            targets(List.of(entry)),
                            targets -> new Rules(
                                    globalReader.forCluster(targets).read(node.objects("locks")),
                                    global,
                                    catalogue,
                                    unnamed));
            clusters.add(new Settings.Cluster(
                    name.orElse(""),
                    entry.members.endpoints(),
                    rules,
                    node.optional("team", ValueParsers::label).orElse(""),
                    node.optional("replicas-only", ValueParsers::trueOrFalse).orElse(false),
                    node.optional("discovery", text -> ValueParsers.oneOf(text, List.of(Discovery.values())))
                            .equals(Optional.of(Discovery.DNS)),
                    entry.members.unreadableUrl()));
        }
        return List.copyOf(clusters);
    }

    /** What a {@code url-file} holds never decides whether the configuration is valid. */
    private static RuleReader.Targets targets(List<ClusterEntry> entries) {
        Set<Engine> stated = EnumSet.noneOf(Engine.class);
        boolean someUnstated = entries.isEmpty();
        boolean hasPostgres = false;
        for (ClusterEntry entry : entries) {
            List<Endpoint> endpoints = entry.members.endpoints();
            hasPostgres |= !endpoints.isEmpty() && endpoints.get(0).engine() == Engine.POSTGRESQL;
            if (endpoints.isEmpty() || entry.members.urlFile() != null) {
                someUnstated = true;
            } else {
                stated.add(endpoints.get(0).engine());
            }
        }
        return new RuleReader.Targets(
                someUnstated ? EnumSet.allOf(Engine.class) : stated, hasPostgres, stated.contains(Engine.POSTGRESQL));
    }

    private Settings.Sampling sampling() {
        ConfigNode sampling = root.object("sampling", "interval timeout max-locks");
        return new Settings.Sampling(
                sampling.orDefault("interval", text -> ValueParsers.duration(text, "250ms", "1h")),
                sampling.orDefault("timeout", text -> ValueParsers.duration(text, "100ms", "10m")),
                sampling.orDefault("max-locks", text -> ValueParsers.wholeNumber(text, 1, 10_000_000)));
    }

    private Settings.Storage storage() {
        ConfigNode storage = root.object("storage", "path peers");
        return new Settings.Storage(storage.file("path").orElse(null), storage.list("peers", ValueParsers::httpUrl));
    }

    private Settings.Web web(@Nullable Address listenAddress) {
        ConfigNode web = root.object("web", "listen-address tls bearer-token-file");
        ConfigNode tls = web.object("tls", "cert-file key-file client-ca-file");
        TlsFiles files = null;
        if (web.has("tls")) {
            TlsFiles given = new TlsFiles(
                    tls.file("client-ca-file").orElse(null),
                    tls.required("cert-file", tls::resolvePath).orElse(null),
                    tls.required("key-file", tls::resolvePath).orElse(null));
            files = given.certificate() == null || given.key() == null
                    ? null
                    : web.attempt("tls", given::validated).orElse(null);
        }
        Optional<Secret> token = web.optional("bearer-token-file", path -> {
            Secret secret = new Secret("", web.resolvePath(path));
            secret.revealToken();
            return secret;
        });
        Address configured = web.orDefault("listen-address", Address::toListenOn);
        return new Settings.Web(requireNonNullElse(listenAddress, configured), files, token.orElse(null));
    }
}
