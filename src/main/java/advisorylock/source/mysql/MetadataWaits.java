package advisorylock.source.mysql;

import static advisorylock.source.mysql.PerformanceSchema.text;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the holders that wait for one of the server's own locks, as an ALTER TABLE does, and who is in their way. */
final class MetadataWaits {

    /** The search costs the server a scan of all locks, which a holder's quick statements should not set off. */
    private static final long MIN_RUNNING_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final Pattern WAITING_STATE = Pattern.compile("Waiting for .*(lock|flush)");

    /**
     * One session's wait.
     *
     * @param order its event id at the request, or {@link Long#MAX_VALUE} where that is unknown
     * @param blockers their threads; none where they are unknown
     */
    record Blocked(long order, Set<Long> blockers) {}

    private record Lock(String object, MetadataLockType type, long thread, long order, boolean granted) {
        boolean waitsFor(Lock other) {
            return thread != other.thread
                    && (other.granted ? type.conflictsWith(other.type) : type.queuesBehind(other.type));
        }
    }

    private MetadataWaits() {}

    /** By thread, the waits of these sessions, and in turn those of their blockers. */
    static Map<Long, Blocked> find(PerformanceSchema schema, List<SessionDetails> holders) throws SQLException {
        Set<Long> suspects = new HashSet<>();
        for (SessionDetails holder : holders) {
            if (!holder.isIdle() && holder.recent().waitedAtMostNanos(Long.MAX_VALUE) >= MIN_RUNNING_NANOS) {
                suspects.add(holder.thread());
            }
        }
        Map<Long, Blocked> waits = new LinkedHashMap<>();
        if (!suspects.isEmpty()) {
            // Only a session's state shows a wait for a MyISAM table or for a flush, and it does not say behind whom.
            schema.select(Privilege.THREAD_STATES, PerformanceSchema.in("THREAD_ID", suspects), row -> {
                if (WAITING_STATE.matcher(text(row, 2)).matches()) {
                    waits.put(row.getLong(1), new Blocked(Long.MAX_VALUE, Set.of()));
                } else {
                    suspects.remove(row.getLong(1));
                }
            });
        }
        if (!suspects.isEmpty()) {
            waits.putAll(followQueues(schema, suspects));
        }
        return waits;
    }

    private static Map<Long, Blocked> followQueues(PerformanceSchema schema, Set<Long> suspects) throws SQLException {
        List<Lock> pending = read(schema, false);
        Map<Long, Lock> requests = new HashMap<>();
        pending.forEach(request -> requests.put(request.thread, request));
        if (Collections.disjoint(requests.keySet(), suspects)) {
            return Map.of();
        }
        Map<String, List<Lock>> locksByObject = Stream.concat(pending.stream(), read(schema, true).stream())
                .collect(Collectors.groupingBy(Lock::object));
        Map<Long, Blocked> waits = new LinkedHashMap<>();
        Queue<Long> toFollow = new ArrayDeque<>(suspects);
        while (!toFollow.isEmpty()) {
            Lock request = requests.remove(toFollow.remove());
            if (request != null) {
                Set<Long> blockers = new LinkedHashSet<>();
                locksByObject.getOrDefault(request.object, List.of()).stream()
                        .filter(request::waitsFor)
                        .forEach(lock -> blockers.add(lock.thread));
                waits.put(request.thread, new Blocked(request.order, blockers));
                toFollow.addAll(blockers);
            }
        }
        return waits;
    }

    private static List<Lock> read(PerformanceSchema schema, boolean granted) throws SQLException {
        return schema.list(
                Privilege.LOCKS,
                "OBJECT_TYPE, OBJECT_SCHEMA, OBJECT_NAME, LOCK_TYPE, OWNER_THREAD_ID, OWNER_EVENT_ID",
                "NOT (" + LockScanner.ADVISORY + ") AND LOCK_STATUS = " + (granted ? "'GRANTED'" : "'PENDING'"),
                row -> new Lock(
                        String.join("\0", text(row, 1), text(row, 2), text(row, 3)),
                        MetadataLockType.parse(text(row, 4)),
                        row.getLong(5),
                        row.getLong(6),
                        granted));
    }
}
