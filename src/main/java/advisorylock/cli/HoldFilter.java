package advisorylock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.config.InvalidConfiguration;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import picocli.CommandLine.Option;

/** The options with which {@code locks} and {@code history} choose holds. An empty name selects all. */
final class HoldFilter {
    private static final int LARGEST_LIMIT_IN_A_QUERY = 999_999_999;
    private static final int MOST_NAMES_IN_AN_ERROR = 20;

    @Option(names = "--cluster", paramLabel = "NAME", description = "Shows only this cluster.")
    String cluster = "";

    @Option(names = "--lock", paramLabel = "NAME", description = "Shows only this lock, such as flyway or unnamed.")
    String lock = "";

    @Option(names = "--limit", paramLabel = "N", description = "The most holds to show (default 100).")
    int limit = 100;

    void requireValidLimit() throws InvalidConfiguration {
        if (limit < 0) {
            throw new InvalidConfiguration("--limit must not be negative.");
        }
    }

    boolean isSet() {
        return !cluster.isEmpty() || !lock.isEmpty();
    }

    String query() {
        return "?db_cluster=" + URLEncoder.encode(cluster, UTF_8) + "&lock=" + URLEncoder.encode(lock, UTF_8)
                + "&limit=" + Math.min(limit, LARGEST_LIMIT_IN_A_QUERY);
    }

    /** A misspelt name must not look like a cluster without locks. */
    void requireClusterAmong(Collection<String> names) throws InvalidConfiguration {
        if (!cluster.isEmpty() && !names.contains(cluster)) {
            List<String> shown =
                    names.stream().sorted().limit(MOST_NAMES_IN_AN_ERROR).toList();
            throw new InvalidConfiguration("--cluster must be one of the clusters that are watched: "
                    + (names.isEmpty() ? "there are none" : String.join(", ", shown))
                    + (names.size() > shown.size() ? ", and so on." : "."));
        }
    }
}
