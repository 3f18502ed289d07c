package advisorylock.config;

import advisorylock.rule.Rules;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole, valid configuration. */
public record Settings(Sampling sampling, int maxKeys, List<Cluster> clusters, int ruleCount, Web web) {

    /** The timeout bounds a whole attempt, from connecting to the last row. */
    public record Sampling(Duration interval, Duration timeout, int maxLocks) {

        /** How long a sample stays usable. */
        public long shelfLife() {
            return interval.plus(timeout).toNanos();
        }
    }

    /** Servers that hold the same data. */
    public record Cluster(String name, List<Endpoint> members, Rules rules) {}

    /** The CA in {@code tls} is the one for client certificates. */
    public record Web(
            Address listenAddress,
            @Nullable TlsFiles tls,
            @Nullable Secret bearerToken) {}

    public Settings withListenAddress(Address address) {
        return new Settings(sampling, maxKeys, clusters, ruleCount, new Web(address, web.tls, web.bearerToken));
    }

    public int memberCount() {
        return clusters.stream().mapToInt(cluster -> cluster.members.size()).sum();
    }
}
