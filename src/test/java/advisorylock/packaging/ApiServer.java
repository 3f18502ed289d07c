package advisorylock.packaging;

import advisorylock.harness.CertificateAuthority;
import advisorylock.harness.Child;
import advisorylock.harness.Http;
import advisorylock.harness.Programs;
import advisorylock.harness.Result;
import advisorylock.harness.Scratch;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A real Kubernetes API server with no nodes, whose namespace {@link Chart#NAMESPACE} is {@code restricted}. */
final class ApiServer implements AutoCloseable {
    private static final String TOKEN = "test-admin-token";

    private final Path home = Scratch.directory("kube-home");
    private final Path kubeconfig;
    private final Child etcd;
    private final Child server;

    ApiServer() {
        Stream.of("etcd", "kube-apiserver", "kubectl", "helm").forEach(Programs::require);
        String clients = "http://127.0.0.1:" + Scratch.freePort();
        String peers = "http://127.0.0.1:" + Scratch.freePort();
        etcd = Child.start(Programs.command(
                "etcd",
                "--data-dir=" + Scratch.path("etcd"),
                "--unsafe-no-fsync",
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers));

        int port = Scratch.freePort();
        CertificateAuthority ca = new CertificateAuthority();
        CertificateAuthority.Identity identity = ca.issue("127.0.0.1");
        server = Child.start(Programs.command(
                "kube-apiserver",
                "--etcd-servers=" + clients,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port,
                "--endpoint-reconciler-type=none",
                "--tls-cert-file=" + identity.certFile(),
                "--tls-private-key-file=" + identity.keyFile(),
                "--service-cluster-ip-range=10.96.0.0/24",
                "--service-account-issuer=https://127.0.0.1:" + port,
                "--service-account-key-file=" + identity.keyFile(),
                "--service-account-signing-key-file=" + identity.keyFile(),
                "--token-auth-file=" + Scratch.file("tokens.csv", TOKEN + ",admin,1,system:masters\n"),
                "--authorization-mode=RBAC"));
        kubeconfig = Scratch.file("kubeconfig", """
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
                users: [{name: test, user: {token: %s}}]
                contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
                current-context: test
                """.formatted(port, ca.caFile(), TOKEN, Chart.NAMESPACE));

        server.awaitReady(() ->
                Http.accepts(port) && run("kubectl", "get", "--raw=/readyz").exitCode() == 0);
        run("kubectl", "apply", "--filename=src/test/resources/packaging/cluster.yaml")
                .orFail();
        run("kubectl", "wait", "--for=condition=Established", "--timeout=90s", "--all", "crd")
                .orFail();
    }

    /** Runs helm or kubectl against this server, whatever the developer's own settings point at. */
    Result run(String program, String... arguments) {
        ProcessBuilder command = Programs.command(program, arguments);
        command.environment().clear();
        command.environment().put("HOME", home.toString());
        command.environment().put("KUBECONFIG", kubeconfig.toString());
        return Child.run(command);
    }

    @Override
    public void close() {
        server.close();
        etcd.close();
    }
}
