package advisorylock.alerts;

import advisorylock.harness.Account;
import advisorylock.harness.Child;
import advisorylock.harness.Coverage;
import advisorylock.harness.Programs;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.flywaydb.core.Flyway;

/** Lock users on one PostgreSQL server, none of which has anything wrong with it. Most are real libraries. */
final class HealthyWorkloads implements AutoCloseable {
    static final String LEADER_WITH_STANDBY = "-2106283903";
    static final String LEADER_WITH_CANDIDATES = "8812345678";

    private static final String SCRIPTS = "src/test/resources/workloads/";
    private static final Logger FLYWAY_LOG = Logger.getLogger("org.flywaydb");

    private final List<Child> programs;

    HealthyWorkloads(Server server) {
        server.session("scheduler").lock(LEADER_WITH_STANDBY);
        server.session("scheduler").waitFor(LEADER_WITH_STANDBY);

        Session outbox = server.session("outbox");
        outbox.repeat(
                () -> outbox.execute("BEGIN; SELECT pg_advisory_xact_lock(555000111); SELECT pg_sleep(0.2); COMMIT"));

        Flyway flyway = flywayThatAlwaysHasWork(server);
        Session deploys = server.session("deploys");
        deploys.repeat(() -> {
            flyway.migrate();
            deploys.execute("SELECT pg_sleep(2)");
        });

        String url = "postgresql://%s:%s@%s/app".formatted(Account.APP.user(), Account.APP.password(), server.member());
        programs = List.of(
                Child.start(Programs.command("ruby", SCRIPTS + "active_record.rb", url, LEADER_WITH_CANDIDATES)),
                Child.start(Programs.command("node", SCRIPTS + "pg-boss.js", url)));
    }

    /** Skips the calling test unless the libraries are installed. */
    static void requireLibraries() {
        if (Programs.run("ruby", "-e", "gem 'activerecord'; gem 'pg'").exitCode() != 0) {
            throw Coverage.skip("the Ruby gems activerecord and pg");
        }
        if (Programs.run("node", "-e", "require.resolve('pg-boss')").exitCode() != 0) {
            throw Coverage.skip("pg-boss 10 on the NODE_PATH");
        }
    }

    /** What the programs that have died printed. */
    List<String> crashes() {
        return programs.stream()
                .filter(program -> !program.isAlive())
                .map(Child::log)
                .toList();
    }

    /** The timestamp changes the repeatable migration's checksum, so each run applies it again under the lock. */
    private static Flyway flywayThatAlwaysHasWork(Server server) {
        // It logs each run, and a stack trace when the test stops the server under it.
        FLYWAY_LOG.setLevel(Level.OFF);
        Path migrations = Scratch.directory("migrations");
        Unchecked.run(() ->
                Files.writeString(migrations.resolve("R__refresh.sql"), "SELECT pg_sleep(1), '${flyway:timestamp}';"));
        return Flyway.configure()
                .dataSource(server.jdbcUrl("app"), Account.APP.user(), Account.APP.password())
                .locations("filesystem:" + migrations)
                .load();
    }

    @Override
    public void close() {
        programs.forEach(Child::close);
    }
}
