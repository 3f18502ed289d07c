package advisorylock.harness;

import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.JdbcDatabaseContainer;
import org.testcontainers.mariadb.MariaDBContainer;
import org.testcontainers.mysql.MySQLContainer;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Runs an official {@code postgres}, {@code mysql} or {@code mariadb} image. Tests that would harm it are skipped. */
record ContainerLauncher(String image) implements Launcher {
    @Override
    public Engine engine() {
        if (image.contains("postgres")) {
            return Engine.POSTGRESQL;
        }
        return image.contains("mariadb") ? Engine.MARIADB : Engine.MYSQL;
    }

    @Override
    public Instance create() {
        if (!DockerClientFactory.instance().isDockerAvailable()) {
            throw Coverage.skip("a Docker engine for " + image);
        }
        JdbcDatabaseContainer<?> container = switch (engine()) {
            case POSTGRESQL -> new PostgreSQLContainer(image);
            case MYSQL -> new MySQLContainer(image);
            case MARIADB -> new MariaDBContainer(image);
        };
        Account admin = Account.admin(engine());
        return new ContainerInstance(container.withUsername(admin.user()).withPassword(admin.password()));
    }

    @Override
    public String toString() {
        return "docker:" + image;
    }

    private record ContainerInstance(JdbcDatabaseContainer<?> container) implements Instance {
        @Override
        public int port() {
            return container.getFirstMappedPort();
        }

        @Override
        public void start(List<String> settings) {
            if (settings.stream().anyMatch(Scratch::isMentionedIn)) {
                throw Coverage.skip("an embedded or installed server, which can read the test's files");
            }
            container.setCommand(
                    settings.stream().map(setting -> "--" + setting).toArray(String[]::new));
            container.start();
        }

        @Override
        public boolean isRunning() {
            return container.isRunning();
        }

        @Override
        public LocalInstance local() {
            throw Coverage.skip("an embedded or installed server, which a test can stop, freeze or copy");
        }

        @Override
        public String log() {
            return container.getLogs();
        }

        @Override
        public void close() {
            container.stop();
        }
    }
}
