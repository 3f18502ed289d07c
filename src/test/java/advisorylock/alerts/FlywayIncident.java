package advisorylock.alerts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import advisorylock.harness.Account;
import advisorylock.harness.PgBouncer;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.database.postgresql.PostgreSQLConfigurationExtension;

/** The real Flyway leaks its lock behind a busy PgBouncer, and the next deploy polls for it. */
final class FlywayIncident {
    private final Path migrations = Scratch.directory("migrations");
    private final Server server;
    private final PgBouncer pooler;

    /** The lock was taken between these two moments, in seconds since 1970. */
    private double takenAfter;

    private double takenBefore;

    FlywayIncident(Server server, PgBouncer pooler) {
        this.server = server;
        this.pooler = pooler;
    }

    static double now() {
        return System.currentTimeMillis() / 1000.0;
    }

    /** The least that the hold's age can truly be at that moment. */
    double leastAge(double moment) {
        return moment - takenBefore;
    }

    double greatestAge(double moment) {
        return moment - takenAfter;
    }

    /** A request borrows the server connection that has the lock, so Flyway's unlock goes to another one. */
    void leakTheLock() {
        write("V1__orders.sql", "CREATE TABLE orders (id int);");
        Session web = pooler.session("web");
        Session mailer = pooler.session("mailer");
        FluentConfiguration settings = flyway(pooler.member(), "first-deploy")
                .executeInTransaction(false)
                .baselineVersion("0")
                .callbacks(new BaseCallback() {
                    @Override
                    public boolean supports(Event event, Context context) {
                        return event == Event.BEFORE_MIGRATE || event == Event.BEFORE_EACH_MIGRATE;
                    }

                    @Override
                    public void handle(Event event, Context context) {
                        if (event == Event.BEFORE_MIGRATE) {
                            takenAfter = now();
                        } else {
                            takenBefore = now();
                            web.execute("BEGIN");
                        }
                    }

                    @Override
                    public boolean canHandleInTransaction(Event event, Context context) {
                        return false;
                    }
                });
        settings.getConfigurationExtension(PostgreSQLConfigurationExtension.class)
                .setTransactionalLock(false);
        Flyway flyway = settings.load();
        flyway.baseline();

        assertThatThrownBy(flyway::migrate).isInstanceOf(FlywayException.class).hasMessageContaining("release");

        web.execute("COMMIT").repeat(() -> {
            web.execute("SELECT count(*) FROM orders");
            mailer.execute("SELECT 1");
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        });
        assertThat(server.query("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"))
                .isEqualTo("1");
    }

    /** Gives the number of migrations that it ran. */
    Future<Integer> startTheNextDeploy(String application) {
        write("V2__totals.sql", "CREATE TABLE totals (id int);");
        Flyway flyway = flyway(server.member(), application).lockRetryCount(-1).load();
        FutureTask<Integer> deploy = new FutureTask<>(() -> flyway.migrate().migrationsExecuted);
        Thread thread = new Thread(deploy, application);
        thread.setDaemon(true);
        thread.start();
        return deploy;
    }

    private FluentConfiguration flyway(String member, String application) {
        return Flyway.configure()
                .driver("org.postgresql.Driver")
                .dataSource(
                        "jdbc:postgresql://" + member + "/app?prepareThreshold=0&ApplicationName=" + application,
                        Account.APP.user(),
                        Account.APP.password())
                .locations("filesystem:" + migrations);
    }

    private void write(String name, String sql) {
        Unchecked.run(() -> Files.writeString(migrations.resolve(name), sql));
    }
}
