package advisorylock.config;

/** How large a configuration may be. The limits are the same on every machine, and fit a container of 512 MiB. */
public enum Limit {
    TOKENS(
            500_000,
            400,
            "the file has more than %2$d words, symbols and line ends, which would take too much memory; shorten it"),
    SETTINGS(100_000, 2_000, "the file has more than %2$d settings and entries; shorten it"),
    EXPANDED_TOKENS(
            2_000_000,
            100,
            "with its substitutions written out, the file would have more than %2$d words and symbols; share less"),
    MEMBERS(5_000, 0, "there are more members than the limit of %2$d; share the clusters among several exporters"),
    RULES(1_000, 0, "there are at least %d rules, and the limit is %d; cover families of keys with *"),
    NAMES_ON_MEMBERS(
            25_000,
            6_000,
            "members times lock names is %d, each with a dozen series or more, and the limit is %d; move rules into the clusters that use them, or share the clusters among several exporters");

    private final int max;
    private final int heapBytesEach;
    private final String refusal;

    Limit(int max, int heapBytesEach, String refusal) {
        this.max = max;
        this.heapBytesEach = heapBytesEach;
        this.refusal = refusal;
    }

    public int max() {
        return max;
    }

    /** Throws {@link BadValue} if the count is past the limit, or would not fit the heap. */
    void check(long count, long heapBytes) {
        if (count > max) {
            throw new BadValue(refusal.formatted(count, max));
        }
        if (count * heapBytesEach > heapBytes) {
            throw new BadValue(
                    "this exporter has too little memory to load so large a file while it runs; restart it with 512 MiB or more");
        }
    }
}
