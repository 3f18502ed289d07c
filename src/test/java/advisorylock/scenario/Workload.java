package advisorylock.scenario;

import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Unchecked;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/** Sessions that lock, wait, idle and work at random, and a record of every hold that they really had. */
final class Workload {
    private static final int SESSIONS = 24;
    private static final int KEYS_PER_SESSION = 10;
    private static final int CONTENDED_KEYS = 4;

    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
    private final Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();

    /** Its times are filled in as they become known, so that a hold is on record before any sample can see it. */
    private static final class Hold {
        final String session;
        final String key;
        volatile Truth granted = new Truth(Truth.now(), Double.POSITIVE_INFINITY);
        volatile double releasedBy = Double.POSITIVE_INFINITY;

        Hold(Session session, String key) {
            this.session = Long.toString(session.id());
            this.key = key;
        }
    }

    Workload(Server server, long seed) {
        for (int index = 1; index <= SESSIONS; index++) {
            Worker worker = new Worker(server, index, new Random(seed + index));
            worker.session.repeat(() -> {
                try {
                    worker.step();
                } catch (RuntimeException e) {
                    failures.add(e);
                    throw e;
                }
            });
        }
    }

    /** The holds of this key that the session may have had at some moment in the interval. */
    List<Truth> holdsBetween(double from, double to, String session, String key) {
        return holds.stream()
                .filter(hold -> hold.session.equals(session) && hold.key.equals(key))
                .filter(hold -> hold.granted.earliest() <= to && hold.releasedBy >= from)
                .map(hold -> hold.granted)
                .toList();
    }

    List<RuntimeException> failures() {
        return List.copyOf(failures);
    }

    private final class Worker {
        private final Session session;
        private final boolean postgres;
        private final int index;
        private final Random random;
        private final Map<String, Hold> held = new HashMap<>();
        private boolean inTransaction;

        Worker(Server server, int index, Random random) {
            this.session = server.session("worker-" + index);
            this.postgres = server.engine().isPostgres();
            this.index = index;
            this.random = random;
        }

        void step() {
            String key = Integer.toString(index * 1000 + random.nextInt(KEYS_PER_SESSION));
            switch (random.nextInt(12)) {
                case 0 -> release(key);
                case 1 -> {
                    release(key);
                    take(key);
                }
                case 2 -> {
                    // One at a time, so that there is no deadlock.
                    String contended = Integer.toString(random.nextInt(CONTENDED_KEYS));
                    take(contended);
                    idle(300);
                    release(contended);
                }
                case 3 -> session.sleep(random.nextInt(400) / 1000.0);
                case 4 -> idle(1200);
                case 5 -> Unchecked.run(() -> session.connection().isValid(0));
                case 6 -> {
                    // Enough of them push the locking statement out of MySQL's history.
                    for (int count = random.nextInt(15); count > 0; count--) {
                        session.execute("SELECT 1");
                    }
                }
                case 7 -> {
                    inTransaction = !inTransaction;
                    session.execute(inTransaction ? "BEGIN" : "COMMIT");
                }
                case 8 ->
                    session.execute(
                            postgres
                                    ? "SET timezone = 'Asia/Tokyo'"
                                    : "SET timestamp = " + random.nextInt(1, 2_000_000_000));
                default -> take(key);
            }
            idle(100);
        }

        private void take(String key) {
            if (!held.containsKey(key)) {
                Hold hold = new Hold(session, key);
                holds.add(hold);
                held.put(key, hold);
                hold.granted = Truth.of(() -> session.lock(key));
            }
        }

        private void release(String key) {
            Hold hold = held.remove(key);
            if (hold != null) {
                session.unlock(key);
                hold.releasedBy = Truth.now();
            }
        }

        private void idle(int longestMillis) {
            LockSupport.parkNanos(random.nextInt(longestMillis) * 1_000_000L);
        }
    }
}
