package advisorylock.harness;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed answer of {@code /metrics}. In lookups the prefix {@code advisory_lock_} may be left out, and labels are
 * given as name, value, name, value.
 */
public record Scrape(List<Series> series) {
    private static final Pattern LINE = Pattern.compile("(\\w+)(?:\\{(.*)})? (\\S+)", Pattern.DOTALL);
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]++|\\\\.)*+)\"");

    public static Scrape parse(String text) {
        return new Scrape(Arrays.stream(text.split("\n"))
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(Scrape::parseLine)
                .toList());
    }

    /** The part of this scrape that has these labels. */
    public Scrape where(String... labels) {
        return new Scrape(series.stream().filter(one -> one.has(labels)).toList());
    }

    public List<Series> all(String name, String... labels) {
        return where(labels).series.stream()
                .filter(one -> one.name().equals(name) || one.name().equals("advisory_lock_" + name))
                .toList();
    }

    /** Fails, as an assertion does, unless exactly one series matches. */
    public Series one(String name, String... labels) {
        List<Series> matches = all(name, labels);
        if (matches.size() != 1) {
            throw new AssertionError("Expected one %s%s but found %s among %s; problems: %s"
                    .formatted(name, List.of(labels), matches.size(), all(name), all("member_problem")));
        }
        return matches.get(0);
    }

    public double value(String name, String... labels) {
        return one(name, labels).value();
    }

    /** The {@code reason} of each problem that is reported. */
    public List<String> problems() {
        return all("member_problem").stream().map(one -> one.label("reason")).toList();
    }

    static double parseValue(String text) {
        return Double.parseDouble(text.replace("Inf", "Infinity"));
    }

    private static Series parseLine(String line) {
        Matcher parts = LINE.matcher(line);
        if (!parts.matches()) {
            throw new AssertionError("Not a sample: " + line);
        }
        Map<String, String> labels = new TreeMap<>();
        if (parts.group(2) != null) {
            LABEL.matcher(parts.group(2))
                    .results()
                    .forEach(label -> labels.put(label.group(1), label.group(2).translateEscapes()));
        }
        return new Series(parts.group(1), labels, parseValue(parts.group(3)));
    }
}
