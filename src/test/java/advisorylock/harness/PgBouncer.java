package advisorylock.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A real PgBouncer in transaction mode, in front of one server. */
public final class PgBouncer implements AutoCloseable {
    private final Server server;
    private final int port = Scratch.freePort();
    private final Child child;

    /** Settings are lines of its {@code [pgbouncer]} section, such as {@code default_pool_size = 1}. */
    public PgBouncer(Server server, String... settings) {
        this.server = server;
        String users = Stream.of(Account.APP, Account.MONITOR)
                .map(account -> "\"%s\" \"%s\"\n".formatted(account.user(), account.password()))
                .collect(Collectors.joining());
        Path ini = Scratch.serverFile("pgbouncer.ini", """
                [databases]
                * = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                pool_mode = transaction
                auth_type = scram-sha-256
                auth_file = %s
                %s
                """.formatted(
                        server.port(), port, Scratch.serverFile("users", users), String.join("\n", settings)));
        child = Child.start(
                ServerAccount.command(ini.getParent(), List.of(Programs.require("pgbouncer"), ini.toString())));
        child.awaitReady(() -> Http.accepts(port));
    }

    public String member() {
        return "127.0.0.1:" + port;
    }

    public String url() {
        return Configs.url(Engine.POSTGRESQL, member());
    }

    /** A client of the pool. Its id is that of whichever backend served it first. */
    public Session session(String application) {
        return server.sessionVia(member(), Account.APP, "app", application);
    }

    public String log() {
        return child.log();
    }

    @Override
    public void close() {
        child.close();
    }
}
