package advisorylock.config;

import advisorylock.lock.Problem;
import advisorylock.rule.Rules;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole, valid configuration.
 *
 * @param urlFiles the files that {@code url-file} names, a change of which calls for a reload
 * @param warnings what is valid but worth a word, each as {@code FILE:LINE: message}
 * @param unreadableFiles those of the warnings that are about a file which a cluster needs; {@code check} fails on them
 */
public record Settings(
        Sampling sampling,
        int maxKeys,
        List<Cluster> clusters,
        int ruleCount,
        Web web,
        Storage storage,
        List<Path> urlFiles,
        List<String> warnings,
        List<String> unreadableFiles) {
    /** The timeout bounds a whole attempt, from connecting to the last row. */
    public record Sampling(Duration interval, Duration timeout, int maxLocks) {
        /** How long a sample stays usable. Two samples can be up to two intervals apart. */
        public long maxSampleAgeNanos() {
            return interval.multipliedBy(2).plus(timeout).toNanos();
        }
    }

    /**
     * Servers that hold the same data.
     *
     * @param members with {@code discoversByDns}, one for each host name, whose addresses are the real members
     * @param team empty where none is given
     * @param unreadableUrl why {@code url-file} gave no URL, in which case there are no members
     */
    public record Cluster(
            String name,
            List<Endpoint> members,
            Rules rules,
            String team,
            boolean replicasOnly,
            boolean discoversByDns,
            @Nullable Problem unreadableUrl) {}

    /** The CA in {@code tls} is the one for client certificates. */
    public record Web(
            Address listenAddress,
            @Nullable TlsFiles tls,
            @Nullable Secret bearerToken) {}

    /** The directory is null unless the user chose one. */
    public record Storage(@Nullable Path directory, List<URI> peers) {}

    public int memberCount() {
        return clusters.stream().mapToInt(cluster -> cluster.members.size()).sum();
    }
}
