package advisorylock.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ManagedServicesTest {
    @Test
    void theProviderIsKnownByTheServersVariables() {
        assertThat(ConnectionInfo.hosting(Map.of("basedir", "/rdsdbbin/mysql/")))
                .isEqualTo(Server.Hosting.AWS_RDS);
        assertThat(ConnectionInfo.hosting(Map.of("basedir", "/app/", "aad_auth_only", "OFF")))
                .isEqualTo(Server.Hosting.AZURE);
        assertThat(ConnectionInfo.hosting(Map.of("basedir", "/usr/"))).isEqualTo(Server.Hosting.OTHER);
    }

    @Test
    void onRdsTheRemedyIsAParameterGroupAndNoOptionFile() {
        Problem problem =
                Instruments.problem(Server.Hosting.AWS_RDS, "off", List.of(), List.of("performance_schema=ON"));

        assertThat(problem.serverOptions()).isEmpty();
        assertThat(problem.remedy()).contains("DB parameter group", "performance_schema=ON", "restart");
    }
}
