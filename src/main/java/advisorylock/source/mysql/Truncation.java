package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;

/**
 * Keeps the rows of a scan within a limit while they arrive, and counts what it leaves out. The largest holders are cut
 * first, all to the same number of keys, and never to none. Each keeps its important keys, and then its oldest.
 */
final class Truncation {
    private static final int MIN_ROWS_BETWEEN_CUTS = 1_000;

    private final GrantedRows rows;
    private final int maxLocks;
    private int[] omittedByHolder = {};

    Truncation(GrantedRows rows, int maxLocks) {
        this.rows = rows;
        this.maxLocks = maxLocks;
    }

    /** A cut visits every row, so rows may pile up to half as many again as the limit before the next one. */
    boolean isCutDue() {
        int kept = Math.max(maxLocks, rows.holders().size());
        return rows.size() >= kept + Math.max(kept / 2, MIN_ROWS_BETWEEN_CUTS);
    }

    int omitted(int holder) {
        return holder < omittedByHolder.length ? omittedByHolder[holder] : 0;
    }

    void cut(Collection<String> importantNames) {
        int[] counts = rows.countByHolder();
        int share = share(counts);
        BitSet important = new BitSet();
        importantNames.stream()
                .mapToInt(name -> rows.find(name.getBytes(UTF_8)))
                .filter(row -> row >= 0)
                .forEach(important::set);

        long[][] ranks = new long[counts.length][];
        Arrays.setAll(ranks, holder -> new long[counts[holder]]);
        int[] filled = new int[counts.length];
        for (int row = 0; row < rows.size(); row++) {
            int holder = rows.holderOf(row);
            ranks[holder][filled[holder]++] = rank(row, important);
        }
        // Many locks can have one event id, so only some of those with the last rank that is kept may fit.
        long[] lastRank = new long[counts.length];
        int[] roomAtLastRank = new int[counts.length];
        for (int holder = 0; holder < counts.length; holder++) {
            lastRank[holder] = Long.MAX_VALUE;
            if (counts[holder] > share) {
                Arrays.sort(ranks[holder]);
                lastRank[holder] = ranks[holder][share - 1];
                for (int i = share - 1; i >= 0 && ranks[holder][i] == lastRank[holder]; i--) {
                    roomAtLastRank[holder]++;
                }
            }
        }

        omittedByHolder = Arrays.copyOf(omittedByHolder, counts.length);
        for (int row = 0; row < rows.size(); row++) {
            int holder = rows.holderOf(row);
            long rank = rank(row, important);
            if (rank > lastRank[holder] || (rank == lastRank[holder] && roomAtLastRank[holder]-- <= 0)) {
                rows.remove(row);
                omittedByHolder[holder]++;
            }
        }
        rows.compact();
    }

    private long rank(int row, BitSet important) {
        return important.get(row) ? -1 : rows.order(row);
    }

    /** The most keys that any holder may keep, if all together are to stay within the limit. At least 1. */
    private int share(int[] counts) {
        int[] ascending = new int[counts.length];
        Arrays.setAll(ascending, holder -> counts[holder] + omitted(holder));
        Arrays.sort(ascending);
        int room = maxLocks;
        for (int i = 0; i < ascending.length; i++) {
            int evenShare = room / (ascending.length - i);
            if (ascending[i] > evenShare) {
                return Math.max(1, evenShare);
            }
            room -= ascending[i];
        }
        return Integer.MAX_VALUE;
    }
}
