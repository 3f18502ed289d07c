package advisorylock.demo;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.Engine;
import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Http;
import advisorylock.harness.Launchers;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Stages healthy and forgotten locks on real servers, and runs the packaged exporter on them until Ctrl-C. */
public final class Demo {
    private static final String RULES = """
            sampling.interval = 1s
            unnamed.max-hold = 1m
            locks = [
              { name = billing_daily_usage, key = billing_daily_usage, max-hold = 5s }
              { name = flyway, max-hold = 5s }
            ]
            """;
    private static final String LEADER =
            "locks = [ { name = scheduler, key = \"666,999\", kind = leader, min-holders = 1 } ]";

    private Demo() {}

    public static void main(String[] arguments) {
        int port = Integer.parseInt(arguments[0]);
        if (Http.accepts(port)) {
            System.err.println("Port " + port + " is in use. Name another one: ./demo PORT");
            System.exit(2);
        }
        List<Server> servers = Launchers.of().stream()
                .filter(Launchers::isAvailable)
                .map(launcher -> {
                    System.out.println("Starting " + launcher + "...");
                    return launcher.start();
                })
                .toList();
        // Beside other locks, MySQL's pollers can only be placed with this optional grant.
        servers.stream()
                .filter(server -> !server.engine().isPostgres())
                .forEach(server ->
                        server.execute("GRANT SELECT (SQL_TEXT) ON performance_schema.events_statements_current TO "
                                + Account.MONITOR.user()));
        String[] clusters = servers.stream()
                .map(server -> server.cluster(server.engine().id(), LEADER))
                .toArray(String[]::new);
        String config = RULES + """
                web.listen-address = "127.0.0.1:%d"
                clusters = [%s]
                """.formatted(port, String.join("\n", clusters));
        Exporter exporter = ExporterCommand.withConfig(config).startConfiguredFor(port);
        exporter.await(scrape -> assertThat(scrape.all("member_up")).allMatch(up -> up.value() == 1));

        servers.forEach(Demo::stage);
        System.out.println("Waiting for the forgotten locks to pass their limit of 5 s...");
        awaitOverdueContenders(exporter, "billing_daily_usage", 2, servers);
        awaitOverdueContenders(exporter, "flyway", 1, servers);
        explain(exporter);

        exporter.process().onExit().join();
    }

    private static void awaitOverdueContenders(Exporter exporter, String lock, int count, List<Server> servers) {
        exporter.await(scrape -> assertThat(scrape.all("overdue_waiters", "lock", lock))
                .filteredOn(contenders -> contenders.value() == count)
                .hasSameSizeAs(servers));
    }

    private static void stage(Server server) {
        String flywayKey = server.engine() == Engine.POSTGRESQL ? "77433833903597" : "Flyway-205212893";
        server.session("web-pool").lock(flywayKey).keepBusy();
        System.out.println("Leaked Flyway's lock on " + server.engine().id() + " at "
                + LocalTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("HH:mm:ss")) + " UTC.");
        Session deploy = server.session("deploy");
        deploy.repeat(() -> {
            deploy.tryLock(flywayKey);
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        });
        server.session("billing-cron").lock("billing_daily_usage");
        server.session("billing-retry").waitFor("billing_daily_usage");
        server.session("invoice-run").waitFor("billing_daily_usage");
        server.session("report-job").lock("4242");
        server.session("prisma").lock(server.engine() == Engine.POSTGRESQL ? "72707369" : "prisma_migrate");
        server.session("scheduler-a").lock("666,999");
        server.session("scheduler-b").waitFor("666,999");
    }

    private static void explain(Exporter exporter) {
        for (String command : List.of("check", "locks")) {
            System.out.printf(
                    "%n$ advisory-lock-exporter %s%n%s",
                    command, exporter.command().run(command).output());
        }
        System.out.print("""

                Each server has these locks:
                  billing_daily_usage  Forgotten by an idle session: overdue, with two waiters behind it.
                  flyway               Leaked on a pooled connection that keeps running statements, while a
                                       deploy polls for it. Only the running exporter can tell its age.
                  unnamed (key 4242)   A lock that no rule names. Overdue after a minute.
                  prisma_migrate       A migration, named by the built-in catalogue and given 15 minutes.
                  scheduler            A healthy leader with a standby instance waiting: never overdue.

                The exporter is at %1$s/. In another terminal, try:
                  curl -s %1$s/metrics | grep -E '^advisory_lock_(held_age_seconds|overdue_|key_)'
                  curl -s '%1$s/api/v1/locks?lock=unnamed'
                  %2$s locks --config.file=%3$s
                  %2$s locks --config.file=%3$s --direct
                  %2$s suggest --config.file=%3$s
                  %2$s check --config.file=%3$s

                Ctrl-C stops everything and deletes the data.
                """.formatted(
                        "http://127.0.0.1:" + exporter.port(),
                        ExporterCommand.PACKAGED,
                        exporter.command().configFile()));
    }
}
