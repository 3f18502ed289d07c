package advisorylock.config;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Account;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import java.util.List;

/** What other exporters are given logs in to a real server. */
class ConnectionStringIT {
    private static final String USER = Account.MONITOR.user();
    private static final String PASSWORD = Account.MONITOR.password();

    @OnServers
    void anotherExportersEnvironmentPassesTheCheck(Launcher launcher) {
        try (Server server = launcher.shared()) {
            for (ExporterCommand command :
                    server.engine().isPostgres() ? postgresExporter(server) : mysqldExporter(server)) {
                Result result = command.run("check");
                assertThat(result.exitCode()).as(result.output()).isZero();
                assertThat(result.output()).contains(server.member()).doesNotContain(PASSWORD);
            }
        }
    }

    private static List<ExporterCommand> postgresExporter(Server server) {
        return List.of(
                withString("host=127.0.0.1 port=%d user=%s password='%s' dbname=postgres sslmode=disable"
                        .formatted(server.port(), USER, PASSWORD)),
                ExporterCommand.withoutConfig()
                        .env(
                                "DATA_SOURCE_URI_FILE",
                                Scratch.file("uri", server.member() + "/postgres?sslmode=disable\n")
                                        .toString())
                        .env("DATA_SOURCE_USER", USER)
                        .env(
                                "DATA_SOURCE_PASS_FILE",
                                Scratch.file("pass", PASSWORD + "\n").toString()));
    }

    private static List<ExporterCommand> mysqldExporter(Server server) {
        return List.of(
                withString("%s:%s@tcp(%s)/?tls=preferred&parseTime=true".formatted(USER, PASSWORD, server.member())));
    }

    private static ExporterCommand withString(String text) {
        return ExporterCommand.withoutConfig().env("DATA_SOURCE_NAME", text);
    }
}
