package advisorylock.track;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** The last ended holds that were overdue, waited for over a minute, duplicated or interrupted. */
public final class History {
    public static final int SIZE = 1000;

    private final List<EndedHold> newestFirst = new ArrayList<>();

    /** Of two records of one hold, the one that saw it last is kept. */
    public synchronized void add(EndedHold ended) {
        newestFirst.removeIf(
                known -> known.isSameHoldAs(ended) && !known.endedAt().isAfter(ended.endedAt()));
        if (newestFirst.stream().noneMatch(ended::isSameHoldAs)) {
            newestFirst.add(0, ended);
            newestFirst.sort(Comparator.comparing(EndedHold::endedAt).reversed());
        }
        if (newestFirst.size() > SIZE) {
            newestFirst.remove(SIZE);
        }
    }

    public synchronized void removeIf(Predicate<EndedHold> unwanted) {
        newestFirst.removeIf(unwanted);
    }

    /** Newest first. An empty cluster or lock name selects all. */
    public synchronized List<EndedHold> list(String cluster, String lock, int limit) {
        return newestFirst.stream()
                .filter(ended -> cluster.isEmpty() || ended.cluster().equals(cluster))
                .filter(ended -> lock.isEmpty() || ended.hold().policy().name().equals(lock))
                .limit(limit)
                .toList();
    }
}
