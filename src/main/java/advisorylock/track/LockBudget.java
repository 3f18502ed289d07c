package advisorylock.track;

import advisorylock.lock.Engine;
import java.util.HashMap;
import java.util.Map;

/**
 * Shares out the memory for locks among all members. A quarter of it is split evenly, so that small members are never
 * cut. The rest goes to those that need more, and when that is not enough the largest are cut first.
 */
public final class LockBudget {
    /** What one lock takes while it is fetched, compared and tracked. */
    private static final int POSTGRES_LOCK_BYTES = 48;

    private static final int MYSQL_LOCK_BYTES = 320;

    private final long totalBytes;
    private final Map<Object, Account> borrowers = new HashMap<>();
    private int members = 1;

    /** What a member wants beyond its even share, and what it has been given of that. */
    private record Account(long wantedBytes, long reservedBytes) {
        static final Account NONE = new Account(0, 0);
    }

    public LockBudget(long heapBytes) {
        totalBytes = heapBytes / 5 * 2;
    }

    public synchronized void setMemberCount(int count) {
        members = Math.max(1, count);
    }

    /** The most locks that a member's next sample may fetch. They stay reserved until {@link #settle}. */
    public synchronized int reserve(Object member, Engine engine, int maxLocks) {
        long wanted = borrowers.getOrDefault(member, Account.NONE).wantedBytes;
        borrowers.put(member, new Account(wanted, 0));
        long free = totalBytes / 4 * 3;
        for (Account account : borrowers.values()) {
            free -= account.reservedBytes;
        }
        // Some of what is free is lent on top, in case the member has suddenly grown.
        long extra = Math.min(Math.min(free, fairShareBytes()), Math.max(wanted, free / Math.min(2, members)));
        int locks = (int) Math.min(maxLocks, (evenShareBytes() + extra) / bytesPerLock(engine));
        borrowers.put(member, new Account(wanted, Math.min(extra, beyondEvenShare(locks, engine))));
        return Math.max(1, locks);
    }

    /** Notes how many locks the member has, and frees what it does not need. A quarter more is kept for growth. */
    public synchronized void settle(Object member, Engine engine, long locks) {
        long wanted = beyondEvenShare(locks + locks / 4, engine);
        long reserved = Math.min(wanted, borrowers.getOrDefault(member, Account.NONE).reservedBytes);
        borrowers.compute(member, (same, account) -> wanted == 0 ? null : new Account(wanted, reserved));
    }

    /** After a failed sample, which leaves the member with the locks that it had. */
    public synchronized void cancel(Object member) {
        borrowers.computeIfPresent(
                member,
                (same, account) -> account.wantedBytes == 0
                        ? null
                        : new Account(account.wantedBytes, Math.min(account.wantedBytes, account.reservedBytes)));
    }

    public synchronized void forget(Object member) {
        borrowers.remove(member);
    }

    /** The most that any member gets: those that want less are served in full, and the others share the rest evenly. */
    private long fairShareBytes() {
        long[] wants = borrowers.values().stream()
                .mapToLong(Account::wantedBytes)
                .sorted()
                .toArray();
        long left = totalBytes / 4 * 3;
        for (int i = 0; i < wants.length; i++) {
            if (wants[i] > left / (wants.length - i)) {
                return left / (wants.length - i);
            }
            left -= wants[i];
        }
        return Long.MAX_VALUE;
    }

    private long evenShareBytes() {
        return totalBytes / 4 / members;
    }

    private long beyondEvenShare(long locks, Engine engine) {
        return Math.max(0, locks * bytesPerLock(engine) - evenShareBytes());
    }

    private static int bytesPerLock(Engine engine) {
        return engine == Engine.POSTGRESQL ? POSTGRES_LOCK_BYTES : MYSQL_LOCK_BYTES;
    }
}
