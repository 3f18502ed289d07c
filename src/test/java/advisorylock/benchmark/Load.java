package advisorylock.benchmark;

import advisorylock.harness.Engine;
import advisorylock.harness.Launcher;
import advisorylock.harness.Launchers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Locks to be sampled, by this many members, with this many rules. */
record Load(String name, Engine engine, int members, int rules, int scrapeSeconds, Size size, Staging staging) {
    private static final int HOLDERS = 50;
    private static final int WAITERS = 20;

    private static final int IDLE_SESSIONS = 150;

    /** What the server must have room for. */
    record Size(int sessions, int locksPerSession) {
        static final Size SMALL = new Size(250, 64);
        static final Size LARGE = new Size(250, 420);
        static final Size CROWDED = new Size(600, 64);
    }

    /** Takes the locks, and returns what is to be done every few seconds. */
    interface Staging {
        Runnable stage(Server server);
    }

    static List<Load> all() {
        List<Load> loads = new ArrayList<>();
        IntStream.of(20, 1_000, 10_000, 100_000).forEach(locks -> loads.add(steady(Engine.POSTGRESQL, locks)));
        IntStream.of(60, 200).forEach(members -> loads.add(fleet(members)));
        Stream.of(
                        steady(Engine.POSTGRESQL, 20),
                        steady(Engine.POSTGRESQL, 10_000),
                        steady(Engine.POSTGRESQL, 100_000),
                        fleet(60))
                .forEach(load -> loads.add(new Load(
                        load.name + "-scraped-each-minute",
                        load.engine,
                        load.members,
                        0,
                        60,
                        load.size,
                        load.staging)));
        loads.add(single("busy-holders-10", Engine.POSTGRESQL, 0, Size.SMALL, amongIdleSessions(Load::busyHolders)));
        loads.add(single("sessions-500", Engine.POSTGRESQL, 0, Size.CROWDED, spread(500, 1, 0)));
        loads.add(single("waiters-500", Engine.POSTGRESQL, 0, Size.CROWDED, spread(1, 1, 500)));
        for (Engine engine : List.of(Engine.MYSQL, Engine.MARIADB)) {
            IntStream.of(1_000, 10_000, 100_000).forEach(locks -> loads.add(steady(engine, locks)));
        }
        loads.add(single("mysql-some-new-10000", Engine.MYSQL, 0, Size.SMALL, server -> churning(server, 200, 1)));
        loads.add(single("some-new-100000", Engine.POSTGRESQL, 0, Size.LARGE, server -> churning(server, 2_000, 10)));
        loads.add(single("all-new-100000", Engine.POSTGRESQL, 0, Size.LARGE, server -> churning(server, 2_000, 2_000)));
        loads.add(single("rules-1000", Engine.POSTGRESQL, 1_000, Size.LARGE, spread(HOLDERS, 2_000, WAITERS)));
        loads.add(single(
                "rules-1000-all-new", Engine.POSTGRESQL, 1_000, Size.LARGE, server -> churning(server, 2_000, 2_000)));
        loads.add(single("relation-locks-50000", Engine.POSTGRESQL, 0, Size.LARGE, Load::relationLocks));
        return loads;
    }

    static List<Load> forInterfaces() {
        return List.of(
                steady(Engine.POSTGRESQL, 20),
                steady(Engine.POSTGRESQL, 100_000),
                steady(Engine.MYSQL, 100_000),
                fleet(200),
                single("history-1000", Engine.POSTGRESQL, 0, Size.SMALL, server -> churning(server, 1, 1)));
    }

    private static Load single(String name, Engine engine, int rules, Size size, Staging staging) {
        return new Load(name, engine, 1, rules, 15, size, staging);
    }

    private static Load steady(Engine engine, int locks) {
        Staging held = locks < HOLDERS ? spread(locks, 1, 0) : spread(HOLDERS, locks / HOLDERS, WAITERS);
        return single(
                engine.id() + "-" + locks,
                engine,
                0,
                locks > 10_000 ? Size.LARGE : Size.SMALL,
                amongIdleSessions(held));
    }

    private static Load fleet(int members) {
        return new Load(
                "members-" + members,
                Engine.POSTGRESQL,
                members,
                0,
                15,
                new Size(2 * members + 250, 64),
                amongIdleSessions(spread(10, 1, 0)));
    }

    private static Staging amongIdleSessions(Staging staging) {
        return server -> {
            IntStream.range(0, IDLE_SESSIONS).forEach(i -> server.session("idle"));
            return staging.stage(server);
        };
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
                Session holder = holders.get(i);
                if (server.engine().isPostgres()) {
                    holder.query(
                            "SELECT count(pg_advisory_unlock(n)), count(pg_advisory_lock(n + %d)) FROM generate_series(%d, %d) n"
                                    .formatted(each, oldest, oldest + replaced - 1));
                } else {
                    LongStream.range(oldest, oldest + replaced)
                            .forEach(key ->
                                    holder.lock(Long.toString(key + each)).unlock(Long.toString(key)));
                }
            }
        };
    }

    /** Holders that run a statement between any two samples, so that nothing about them can be kept. */
    private static Runnable busyHolders(Server server) {
        List<Session> holders = IntStream.range(0, 10)
                .mapToObj(i -> server.session("holder-" + i).lockRange(firstKey(i), 1))
                .toList();
        return () -> holders.forEach(holder -> holder.query("SELECT 1"));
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
