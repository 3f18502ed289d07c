package advisorylock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import advisorylock.config.Endpoint;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Settings;
import advisorylock.storage.JsonObject;
import advisorylock.web.ExporterClient;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The daemon that a command asks. It must watch exactly the expected clusters, if any are given. */
record RunningExporter(
        ExporterClient client, URI url, @Nullable List<Settings.Cluster> expected) {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_ANSWER_MEBIBYTES = 32;

    /** No suitable daemon gave an answer. The message is a sentence that says why. */
    static final class NoAnswer extends Exception {
        private static final long serialVersionUID = 1;

        private NoAnswer(String sentence) {
            super(sentence);
        }
    }

    ApiAnswer locks(HoldFilter filter) throws NoAnswer, InvalidConfiguration {
        if (filter.cluster.isEmpty()) {
            ApiAnswer answer = getJson("/api/v1/locks" + filter.query());
            verifyClusters(answer);
            return answer;
        }
        filter.requireClusterAmong(clusterNames());
        return getJson("/api/v1/locks" + filter.query());
    }

    ApiAnswer history(HoldFilter filter) throws NoAnswer, InvalidConfiguration {
        filter.requireClusterAmong(clusterNames());
        return getJson("/api/v1/history" + filter.query());
    }

    String suggestedRules() throws NoAnswer {
        clusterNames();
        return new String(get("/api/v1/suggest"), UTF_8);
    }

    private Set<String> clusterNames() throws NoAnswer {
        return verifyClusters(getJson("/api/v1/locks?limit=0"));
    }

    /** Returns the names of its clusters. */
    private Set<String> verifyClusters(ApiAnswer locks) throws NoAnswer {
        Map<String, List<String>> watched;
        try {
            watched = locks.root().objects("clusters").stream()
                    .collect(toMap(
                            cluster -> cluster.text("db_cluster"),
                            cluster -> cluster.texts("configured_members"),
                            (first, second) -> first));
        } catch (JsonObject.Malformed e) {
            throw notUnderstood();
        }
        if (expected != null
                && (expected.size() != watched.size()
                        || !expected.stream().allMatch(cluster -> hasMembers(cluster, watched.get(cluster.name()))))) {
            throw new NoAnswer("The exporter at " + url + " watches other databases.");
        }
        return watched.keySet();
    }

    /** Whoever runs a command may not be allowed to read a url-file, and then the cluster's name has to do. */
    private static boolean hasMembers(Settings.Cluster cluster, @Nullable List<String> watched) {
        List<String> configured = cluster.members().stream().map(Endpoint::name).toList();
        return watched != null
                && (cluster.unreadableUrl() != null || Set.copyOf(watched).equals(Set.copyOf(configured)));
    }

    private ApiAnswer getJson(String path) throws NoAnswer {
        try {
            return ApiAnswer.of(get(path));
        } catch (JsonObject.Malformed e) {
            throw notUnderstood();
        }
    }

    NoAnswer notUnderstood() {
        return new NoAnswer("The server at " + url + " is not this exporter, or is another release of it.");
    }

    private byte[] get(String path) throws NoAnswer {
        int mostBytes = MAX_ANSWER_MEBIBYTES << 20;
        byte[] body;
        try {
            body = client.get(url, path, TIMEOUT, answer -> answer.readNBytes(mostBytes + 1));
        } catch (ConnectException e) {
            throw new NoAnswer("No exporter answers at " + url + ".");
        } catch (UnknownHostException e) {
            throw new NoAnswer("No exporter answers at " + url + ": that host name is not known.");
        } catch (IOException e) {
            throw new NoAnswer("The exporter at " + url + " could not be asked: " + e.getMessage() + ".");
        }
        if (body.length > mostBytes) {
            throw new NoAnswer(
                    "The answer of " + url + " is over " + MAX_ANSWER_MEBIBYTES + " MiB. Use a smaller --limit.");
        }
        return body;
    }
}
