package advisorylock.benchmark;

import advisorylock.harness.Account;
import advisorylock.harness.Child;
import advisorylock.harness.Configs;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The exporters that are compared. The peers list the 100 worst locks, which bounds their output as ours is. */
enum Contender {
    OURS("ours"),
    POSTGRES_EXPORTER("postgres_exporter"),
    SQL_EXPORTER("sql_exporter");

    private static final String POSTGRES_QUERY = """
            WITH per_key AS (
              SELECT database, (classid::int8 << 32) | objid::int8 AS lock_key,
                     min(pid) FILTER (WHERE granted) AS holder, count(*) FILTER (WHERE NOT granted) AS queued
              FROM pg_locks WHERE locktype = 'advisory' GROUP BY database, classid, objid, objsubid),
            sessions AS MATERIALIZED (SELECT pid, datname, usename, application_name,
              extract(epoch FROM now() - coalesce(xact_start, query_start))::float8 AS age FROM pg_stat_activity)
            SELECT session_user::text AS target, datname::text AS db, lock_key::text, usename::text AS holder,
                   application_name AS application, age, queued::float8
            FROM per_key JOIN sessions ON pid = holder ORDER BY per_key.queued DESC, age DESC LIMIT 100""";

    private static final String MYSQL_QUERY = """
            SELECT 'one' AS target, IFNULL(t.PROCESSLIST_DB, '') AS db, k.name AS lock_key, t.PROCESSLIST_USER AS holder,
                   t.PROCESSLIST_HOST AS application, t.PROCESSLIST_TIME + 0e0 AS age, k.queued + 0e0 AS queued
            FROM (SELECT OBJECT_NAME AS name, MIN(IF(LOCK_STATUS = 'GRANTED', OWNER_THREAD_ID, NULL)) AS thread,
                         SUM(LOCK_STATUS = 'PENDING') AS queued
                  FROM performance_schema.metadata_locks WHERE OBJECT_TYPE = 'USER LEVEL LOCK' GROUP BY OBJECT_NAME) k
            JOIN performance_schema.threads t ON t.THREAD_ID = k.thread ORDER BY k.queued DESC, age DESC LIMIT 100""";

    private static final List<String> LABELS = List.of("target", "db", "lock_key", "holder", "application");

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    String title() {
        return title;
    }

    boolean takesPartIn(Load load) {
        return this != POSTGRES_EXPORTER || load.engine().isPostgres();
    }

    Child start(Load load, Server server, int port) {
        String listen = "127.0.0.1:" + port;
        return Child.start(
                switch (this) {
                    case OURS ->
                        ours(Scratch.file("exporter.conf", configuration(load, server)), port, Scratch.path("state"));
                    case POSTGRES_EXPORTER -> postgresExporter(urls(load, server), listen);
                    case SQL_EXPORTER -> sqlExporter(load, urls(load, server), listen);
                });
    }

    static ProcessBuilder ours(Path configuration, int port, Path state, String... arguments) {
        ProcessBuilder command = new ProcessBuilder(
                ExporterCommand.PACKAGED.toString(),
                "--config.file=" + configuration,
                "--web.listen-address=127.0.0.1:" + port);
        command.command().addAll(List.of(arguments));
        command.environment().put("STATE_DIRECTORY", state.toString());
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return command;
    }

    static String configuration(Load load, Server server) {
        return (load.name().startsWith("history") ? "sampling.interval = 250ms\n" : "")
                + load.rulesConfiguration()
                + IntStream.range(0, load.members())
                        .mapToObj(i -> Configs.cluster(
                                "db" + i,
                                server.url() + "?sslmode=disable"
                                        + (load.engine().isPostgres() ? "" : "&allowPublicKeyRetrieval=true")))
                        .collect(Collectors.joining("\n", "clusters = [\n", "\n]\n"));
    }

    /** A peer tells the members of a fleet apart by their users. */
    private static List<String> urls(Load load, Server server) {
        return IntStream.range(0, load.members())
                .mapToObj(i -> {
                    Account account = new Account("peer" + i, "peer");
                    server.createUser(account);
                    if (!load.engine().isPostgres()) {
                        server.execute("GRANT SELECT ON performance_schema.* TO peer" + i);
                        return "mysql://peer" + i + ":peer@tcp(" + server.member() + ")/";
                    }
                    server.grantMonitoring(account);
                    return "postgres://peer" + i + ":peer@" + server.member() + "/postgres?sslmode=disable";
                })
                .toList();
    }

    private static ProcessBuilder postgresExporter(List<String> urls, String listen) {
        String columns = LABELS.stream()
                .map(label -> "{" + label + ": {usage: LABEL}}, ")
                .collect(Collectors.joining());
        Path queries = Scratch.file(
                "queries.yaml",
                "peer_lock: {query: \"%s\", metrics: [%s{age: {usage: GAUGE}}, {queued: {usage: GAUGE}}]}"
                        .formatted(POSTGRES_QUERY.replace('\n', ' '), columns));
        ProcessBuilder command = Programs.command(
                "prometheus-postgres-exporter",
                "--web.listen-address=" + listen,
                "--disable-default-metrics",
                "--disable-settings-metrics",
                "--no-collector.database",
                "--no-collector.bgwriter",
                "--extend.query-path=" + queries);
        command.environment().put("DATA_SOURCE_NAME", String.join(",", urls));
        return command;
    }

    private static ProcessBuilder sqlExporter(Load load, List<String> urls, String listen) {
        Path jobs = Scratch.file("jobs.yaml", """
                jobs:
                - name: locks
                  interval: %ds
                  connections: ['%s']
                  queries: [{name: peer_lock, help: Locks, allow_zero_rows: true, labels: %s, values: [age, queued], query: "%s"}]
                """.formatted(
                        load.scrapeSeconds(),
                        String.join("', '", urls),
                        LABELS,
                        (load.engine().isPostgres() ? POSTGRES_QUERY : MYSQL_QUERY).replace('\n', ' ')));
        return Programs.command("prometheus-sql-exporter", "-web.listen-address=" + listen, "-config.file=" + jobs);
    }
}
