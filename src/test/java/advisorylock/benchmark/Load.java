package advisorylock.benchmark;

import advisorylock.harness.Engine;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Locks to be sampled, by this many members, with this many rules. */
record Load(String name, Engine engine, int members, int rules, Size size, Staging staging) {
    private static final int HOLDERS = 50;
    private static final int WAITERS = 20;

    /** What the server must have room for, and an interval that leaves time for all contenders at once. */
    record Size(int sessions, int locksPerSession, int intervalSeconds) {
        static final Size SMALL = new Size(100, 64, 1);
        static final Size MEDIUM = new Size(100, 128, 1);
        static final Size LARGE = new Size(100, 1024, 2);
        static final Size CROWDED = new Size(600, 64, 1);
    }

    /** Takes the locks, and returns what is to be done between two samples. */
    interface Staging {
        Runnable stage(Server server);
    }

    static List<Load> all() {
        List<Load> loads = new ArrayList<>();
        for (int locks : new int[] {10, 1_000, 10_000, 100_000}) {
            loads.add(new Load(
                    "postgresql-" + locks,
                    Engine.POSTGRESQL,
                    1,
                    0,
                    locks <= 1_000 ? Size.SMALL : locks <= 10_000 ? Size.MEDIUM : Size.LARGE,
                    steady(locks)));
        }
        for (int members : new int[] {100, 200, 1_000}) {
            loads.add(new Load(
                    "members-" + members,
                    Engine.POSTGRESQL,
                    members,
                    0,
                    new Size(members + 100, 64, members < 1_000 ? 4 : 10),
                    steady(10)));
        }
        loads.add(new Load("mysql-10000", Engine.MYSQL, 1, 0, Size.MEDIUM, steady(10_000)));
        loads.add(new Load("mysql-100000", Engine.MYSQL, 1, 0, Size.LARGE, steady(100_000)));
        loads.add(new Load("mariadb-10000", Engine.MARIADB, 1, 0, Size.MEDIUM, steady(10_000)));
        loads.add(new Load(
                "all-new-100000", Engine.POSTGRESQL, 1, 0, Size.LARGE, server -> churning(server, 2_000, 2_000)));
        loads.add(new Load(
                "some-new-100000", Engine.POSTGRESQL, 1, 0, Size.LARGE, server -> churning(server, 2_000, 20)));
        loads.add(new Load(
                "rules-1000-all-new",
                Engine.POSTGRESQL,
                1,
                1_000,
                Size.LARGE,
                server -> churning(server, 2_000, 2_000)));
        loads.add(new Load("rules-1000", Engine.POSTGRESQL, 1, 1_000, Size.LARGE, steady(100_000)));
        loads.add(new Load("sessions-500", Engine.POSTGRESQL, 1, 0, Size.CROWDED, spread(500, 1, 0)));
        loads.add(new Load("waiters-500", Engine.POSTGRESQL, 1, 0, Size.CROWDED, spread(1, 1, 500)));
        loads.add(new Load("relation-locks-50000", Engine.POSTGRESQL, 1, 0, Size.LARGE, Load::relationLocks));
        return loads;
    }

    Duration interval() {
        return Duration.ofSeconds(size.intervalSeconds);
    }

    Server startServer() {
        Launcher launcher = Launchers.first(engine);
        // Reading pg_locks walks the whole lock table, so that is no larger than the load needs.
        String connections = "max_connections=" + size.sessions;
        return engine.isPostgres()
                ? launcher.start(connections, "max_locks_per_transaction=" + size.locksPerSession)
                : launcher.start(connections);
    }

    /** Exact keys, families of keys and applications in equal parts, none of which match. */
    String rulesConfiguration() {
        return IntStream.range(0, rules)
                .mapToObj(i -> "{ name = rule_" + i + ", "
                        + switch (i % 3) {
                            case 0 -> "key = job_" + i;
                            case 1 -> "key = \"" + (9_000_000 + i) + "*\"";
                            default -> "application = \"worker-" + i + "-*\"";
                        }
                        + " }")
                .collect(Collectors.joining("\n", "locks = [\n", "\n]\n"));
    }

    private static Staging steady(int locks) {
        return locks < HOLDERS ? spread(locks, 1, 0) : spread(HOLDERS, locks / HOLDERS, WAITERS);
    }

    private static Staging spread(int holders, int each, int waiters) {
        return server -> {
            IntStream.range(0, holders)
                    .forEach(i -> server.session("holder-" + i).lockRange(firstKey(i), each));
            IntStream.range(0, waiters)
                    .forEach(i -> server.session("waiter-" + i).waitFor(Long.toString(firstKey(i % holders))));
            return () -> {};
        };
    }

    private static Runnable churning(Server server, int each, int replaced) {
        List<Session> holders = IntStream.range(0, HOLDERS)
                .mapToObj(i -> server.session("holder-" + i).lockRange(firstKey(i), each))
                .toList();
        AtomicLong done = new AtomicLong();
        return () -> {
            long offset = done.getAndAdd(replaced);
            for (int i = 0; i < HOLDERS; i++) {
                long oldest = firstKey(i) + offset;
                holders.get(i)
                        .query(
                                "SELECT count(pg_advisory_unlock(n)), count(pg_advisory_lock(n + %d)) FROM generate_series(%d, %d) n"
                                        .formatted(each, oldest, oldest + replaced - 1));
            }
        };
    }

    private static Runnable relationLocks(Server server) {
        Session owner = server.admin();
        List<String> tables = IntStream.range(0, 1_000).mapToObj(i -> "t" + i).toList();
        tables.forEach(table -> owner.execute("CREATE TABLE " + table + " ()"));
        IntStream.range(0, HOLDERS)
                .forEach(i -> server.admin().execute("BEGIN", "LOCK " + String.join(",", tables) + " IN SHARE MODE"));
        return () -> {};
    }

    private static long firstKey(int holder) {
        return (holder + 1) * 10_000_000L;
    }
}
