package advisorylock.harness;

import java.util.Map;

/** One sample of a scrape or of a Prometheus answer. */
public record Series(String name, Map<String, String> labels, double value) {
    /** As in Prometheus, an absent label is an empty one. */
    public String label(String label) {
        return labels.getOrDefault(label, "");
    }

    /** Whether it has all these labels, given as name, value, name, value. */
    public boolean has(String... wanted) {
        for (int i = 0; i < wanted.length; i += 2) {
            if (!label(wanted[i]).equals(wanted[i + 1])) {
                return false;
            }
        }
        return true;
    }
}
