package advisorylock.harness;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.PortBinding;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** Runs an official {@code postgres}, {@code mysql} or {@code mariadb} image on a local Docker engine. */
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
        return new ContainerInstance();
    }

    @Override
    public String toString() {
        return "docker:" + image;
    }

    /** Each start is a new container, so that settings can change; a volume carries the data over. */
    private final class ContainerInstance implements Instance {
        private final DockerClient docker = DockerClientFactory.lazyClient();
        private final int port = Scratch.freePort();
        private final String volume = docker.createVolumeCmd()
                .withName("advisory-lock-" + UUID.randomUUID())
                .withLabels(Map.of(
                        DockerClientFactory.TESTCONTAINERS_LABEL,
                        "true",
                        DockerClientFactory.TESTCONTAINERS_LANG_LABEL,
                        "java",
                        DockerClientFactory.TESTCONTAINERS_VERSION_LABEL,
                        DockerClientFactory.TESTCONTAINERS_VERSION,
                        DockerClientFactory.TESTCONTAINERS_SESSION_ID_LABEL,
                        DockerClientFactory.SESSION_ID))
                .exec()
                .getName();
        private GenericContainer<?> container = new GenericContainer<>(image);

        @Override
        public int port() {
            return port;
        }

        @Override
        public void start(List<String> settings) {
            boolean postgres = engine().isPostgres();
            int innerPort = postgres ? 5432 : 3306;
            container.stop();
            container = new GenericContainer<>(image);
            container.addEnv(
                    postgres ? "POSTGRES_PASSWORD" : "MYSQL_ROOT_PASSWORD",
                    Account.admin(engine()).password());
            container.addEnv("PGDATA", "/data/postgresql");
            container.addExposedPort(innerPort);
            container.setCommand(
                    settings.stream().map(setting -> "--" + setting).toArray(String[]::new));
            container.withCreateContainerCmdModifier(create -> create.getHostConfig()
                    .withPortBindings(PortBinding.parse("127.0.0.1:" + port + ":" + innerPort))
                    .withBinds(Bind.parse(volume + (postgres ? ":/data" : ":/var/lib/mysql"))));
            container.start();
        }

        @Override
        public boolean isRunning() {
            return container.isRunning();
        }

        @Override
        public void stop(String signal) {
            docker.killContainerCmd(container.getContainerId())
                    .withSignal(signal)
                    .exec();
            Wait.patiently().until(() -> !isRunning());
        }

        @Override
        public void setFrozen(boolean frozen) {
            if (frozen) {
                docker.pauseContainerCmd(container.getContainerId()).exec();
            } else {
                docker.unpauseContainerCmd(container.getContainerId()).exec();
            }
        }

        @Override
        public void killProcess(long pid) {
            Unchecked.run(() -> container.execInContainer("sh", "-c", "kill -KILL " + pid));
        }

        @Override
        public Instance copyAsStandby() {
            throw Coverage.skip("an embedded or installed PostgreSQL to make a standby");
        }

        @Override
        public ProcessHandle process() {
            throw Coverage.skip("an embedded or installed server to inspect its process");
        }

        @Override
        public String log() {
            return container.getLogs();
        }

        @Override
        public void close() {
            container.stop();
            docker.removeVolumeCmd(volume).exec();
        }
    }
}
