package advisorylock.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Runs the programs under an installation prefix. It initialises one data directory and copies it for each server. */
final class BinaryLauncher implements Launcher {
    private final String name;
    private final Engine engine;
    private final Callable<Path> install;
    private Path prefix;
    private Path template;

    BinaryLauncher(String name, Engine engine, Callable<Path> install) {
        this.name = name;
        this.engine = engine;
        this.install = install;
    }

    static Launcher installed(Path prefix) {
        Engine engine = Stream.of(Engine.POSTGRESQL, Engine.MARIADB, Engine.MYSQL)
                .filter(candidate -> find(prefix, serverName(candidate)).isPresent())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No postgres, mariadbd or mysqld under " + prefix));
        return new BinaryLauncher(prefix.toString(), engine, prefix::toAbsolutePath);
    }

    @Override
    public Engine engine() {
        return engine;
    }

    @Override
    public Instance create() {
        return new LocalInstance(this, template());
    }

    private synchronized Path template() {
        if (template == null) {
            prefix = Unchecked.get(install);
            Path home = ServerAccount.own(Scratch.directory("template"));
            Child.run(ServerAccount.command(home, initCommand(home))).orFail();
            template = home;
        }
        return template;
    }

    private List<String> initCommand(Path home) {
        if (engine.isPostgres()) {
            return List.of(
                    program("initdb"),
                    "--pgdata=" + home.resolve("data"),
                    "--username=" + Account.admin(engine).user(),
                    "--pwfile="
                            + Scratch.serverFile(
                                    "password", Account.admin(engine).password()),
                    "--auth=scram-sha-256",
                    "--encoding=UTF8",
                    "--wal-segsize=1",
                    "--no-sync");
        }
        List<String> command = mysqlCommand(engine == Engine.MYSQL ? "mysqld" : "mariadb-install-db", home);
        command.add(engine == Engine.MYSQL ? "--initialize-insecure" : "--skip-test-db");
        return command;
    }

    List<String> serverCommand(Path home, int port, boolean firstStart) {
        if (engine.isPostgres()) {
            return List.of(
                    program("postgres"),
                    "-D" + home.resolve("data"),
                    "--port=" + port,
                    "--listen_addresses=127.0.0.1",
                    "--unix_socket_directories=",
                    "--dynamic_shared_memory_type=mmap");
        }
        List<String> command = mysqlCommand(serverName(engine), home);
        command.addAll(List.of("--port=" + port, "--bind-address=127.0.0.1", "--socket=" + home.resolve("socket")));
        // Relocated builds of MySQL 5.7 find neither their error messages nor their plugins.
        if (engine == Engine.MYSQL && Files.isDirectory(prefix.resolve("lib/plugin"))) {
            command.add("--plugin-dir=" + prefix.resolve("lib/plugin"));
            command.add("--lc-messages-dir=" + prefix.resolve("share/mysql"));
        }
        if (firstStart) {
            String createAdmin = """
                    CREATE USER root@'%%' IDENTIFIED BY '%s';
                    GRANT ALL ON *.* TO root@'%%' WITH GRANT OPTION;
                    """.formatted(Account.admin(engine).password());
            command.add("--init-file=" + Scratch.serverFile("init.sql", createAdmin));
        }
        return command;
    }

    private List<String> mysqlCommand(String program, Path home) {
        return new ArrayList<>(List.of(
                program(program),
                "--no-defaults",
                "--basedir=" + prefix,
                "--datadir=" + home.resolve("data"),
                "--tmpdir=" + home,
                "--skip-name-resolve",
                "--innodb-buffer-pool-size=32M",
                "--innodb-doublewrite=0",
                "--innodb-flush-method=nosync",
                "--innodb-use-native-aio=0",
                "--loose-innodb-log-file-size=8M",
                "--loose-innodb-redo-log-capacity=16M"));
    }

    private String program(String program) {
        return find(prefix, program)
                .orElseThrow(() -> new IllegalStateException("No " + program + " under " + prefix))
                .toString();
    }

    private static Optional<Path> find(Path prefix, String program) {
        return Stream.of("bin", "sbin", "scripts")
                .map(directory -> prefix.resolve(directory).resolve(program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private static String serverName(Engine engine) {
        return switch (engine) {
            case POSTGRESQL -> "postgres";
            case MYSQL -> "mysqld";
            case MARIADB -> "mariadbd";
        };
    }

    @Override
    public String toString() {
        return name;
    }
}
