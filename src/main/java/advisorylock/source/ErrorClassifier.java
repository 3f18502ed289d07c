package advisorylock.source;

import static java.util.Objects.requireNonNullElse;

import advisorylock.config.Endpoint;
import advisorylock.lock.Engine;
import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import advisorylock.source.pool.ConnectionSocket;
import advisorylock.source.pool.Deadline;
import advisorylock.source.pool.LoginFailure;
import advisorylock.source.pool.MemberPool;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Turns what went wrong into a reason and a remedy. */
public final class ErrorClassifier {
    private static final int MAX_MESSAGE_LENGTH = 300;

    private final List<Throwable> causes;
    private final String detail;
    private final boolean timedOut;
    private final EngineDriver driver;
    private final MemberPool pool;
    private final Endpoint endpoint;

    ErrorClassifier(Throwable error, Deadline deadline, EngineDriver driver, MemberPool pool) {
        this.causes = Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(20)
                .toList();
        this.detail = requireNonNullElse(root().getMessage(), root().getClass().getSimpleName());
        this.timedOut = deadline.hasPassed();
        this.driver = driver;
        this.pool = pool;
        this.endpoint = pool.endpoint();
    }

    SampleFailure failure() {
        if (isThreadRefused()) {
            return new SampleFailure(new Problem(
                    Reason.OTHER,
                    "the exporter could not start a thread to log in",
                    "Raise the exporter's limit on threads (the container's pids limit, TasksMax or ulimit -u)."
                            + " It tries again at the next sample."));
        }
        if (!has(SQLException.class) && !has(IOException.class)) {
            Problem bug = new Problem(
                    Reason.OTHER,
                    "internal error in the exporter: " + root().getClass().getName(),
                    "This is a bug in the exporter, and not the server's fault. Please report it, with the stack trace"
                            + " from the exporter's log.");
            return new SampleFailure(List.of(bug), null, causes.get(0));
        }
        Problem problem = classify();
        String message =
                pool.hidePassword(problem.message()).lines().findFirst().orElse("");
        message = message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH));
        return new SampleFailure(new Problem(
                problem.reason(), message, problem.advice(), problem.statements(), problem.serverOptions()));
    }

    private boolean isThreadRefused() {
        return has(RejectedExecutionException.class) || (has(OutOfMemoryError.class) && detail.contains("thread"));
    }

    private Problem classify() {
        if (root() instanceof LoginFailure failure) {
            return failure.problem();
        }
        for (Throwable cause : causes) {
            Problem known = cause instanceof SQLException sql ? driver.explain(sql, endpoint) : null;
            if (known != null) {
                return endpoint.awsIam() != null && known.reason() == Reason.AUTH
                        ? tokenRefused(known.message())
                        : known;
            }
        }
        if (timedOut || has(SocketTimeoutException.class)) {
            return timeout("no answer within sampling.timeout");
        }
        if (has(SSLException.class) && !has(SocketException.class) && !has(EOFException.class)) {
            return handshakeProblem();
        }
        // In TLS 1.3 the server judges our certificate after the handshake, and may hang up before we read why.
        if (pool.socket().filter(ConnectionSocket::failedInTlsLogin).isPresent()
                && endpoint.tlsFiles().certificate() != null) {
            return tls(
                    "the server ended the TLS connection during the login: " + detail,
                    "Check that the server trusts the CA of the client certificate in tls.cert-file, and that the"
                            + " certificate has not expired.");
        }
        boolean connectionError =
                causes.stream().anyMatch(cause -> cause instanceof SQLException sql && isAboutConnection(sql));
        if (connectionError || has(IOException.class)) {
            return connect(root() instanceof EOFException ? "the server closed the connection" : detail);
        }
        return new Problem(
                Reason.OTHER, detail, "Look in the server's log. The exporter tries again at the next sample.");
    }

    /** 08P01 is a protocol violation, but PgBouncer also ends connections with it, as FATAL. */
    private static boolean isAboutConnection(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        return state.startsWith("08")
                && !(state.equals("08P01") && String.valueOf(error.getMessage()).startsWith("ERROR"));
    }

    private Problem handshakeProblem() {
        if (has(CertificateExpiredException.class) || has(CertificateNotYetValidException.class)) {
            return tls(
                    "the server's certificate is out of date: " + detail, "Renew it, or check this machine's clock.");
        }
        if (has(CertPathBuilderException.class)
                || has(CertPathValidatorException.class)
                || detail.contains("trustAnchors")) {
            return tls(
                    "the server's certificate is not signed by a trusted CA",
                    "Set tls.ca-file (sslrootcert in a URL) to the PEM file of the CA that signed it. Managed services"
                            + " and operators often have a CA of their own: that of RDS and Aurora is at"
                            + " https://truststore.pki.rds.amazonaws.com/global/global-bundle.pem. On a network that you"
                            + " trust, tls.mode = require without tls.ca-file encrypts but verifies nothing.");
        }
        if (has(CertificateException.class) && endpoint.configuredHost().contains("_")) {
            return tls(
                    "Java cannot verify the host name " + endpoint.configuredHost() + ", because it has an underscore",
                    "Use a host name without \"_\", or set tls.mode = verify-ca to verify only the CA.");
        }
        if (root() instanceof CertificateException
                && (detail.contains("matching") || detail.contains("subject alternative"))) {
            return tls(
                    "the server's certificate is not for the host name " + endpoint.configuredHost(),
                    "Write a host name from the certificate in url, or set tls.mode = verify-ca to verify only the CA.");
        }
        return tls(
                "the TLS handshake failed: " + detail,
                "If the server wants a client certificate, set tls.cert-file and tls.key-file. It must offer TLS 1.2 or newer.");
    }

    private Problem tokenRefused(String message) {
        String account = endpoint.engine() == Engine.POSTGRESQL
                ? "has been granted rds_iam"
                : "is identified with AWSAuthenticationPlugin";
        return new Problem(
                Reason.AUTH,
                message,
                "Check that IAM authentication is on for the server, that the user " + account
                        + ", and that the exporter's AWS role may rds-db:connect as that user. The host in url must be"
                        + " the server's own RDS endpoint, and aws-region its region.");
    }

    private Throwable root() {
        return causes.get(causes.size() - 1);
    }

    private boolean has(Class<? extends Throwable> type) {
        return causes.stream().anyMatch(type::isInstance);
    }

    private static Problem tls(String message, String advice) {
        return new Problem(Reason.TLS, message, advice);
    }

    public static Problem timeout(String message) {
        return new Problem(
                Reason.TIMEOUT,
                message,
                "Check that the server is responsive and that no firewall drops the traffic, or raise sampling.timeout.");
    }

    public static Problem connect(String message) {
        return new Problem(
                Reason.CONNECT,
                message,
                "Check that the server is running and takes connections, and the host and port in url.");
    }

    public static Problem auth(String message) {
        return new Problem(
                Reason.AUTH,
                message,
                "Check user and password (or password-file), any client certificate, and that the server lets this user in from this host.");
    }

    public static Problem serverWithoutTls() {
        return tls(
                "the server does not offer TLS",
                "Turn TLS on at the server or, on a network that you trust, set tls.mode = disable (sslmode=disable in a URL).");
    }

    public static Problem serverRequiresTls(String message) {
        return tls(message, "The server may take only TLS: set tls.mode = verify-full, with tls.ca-file.");
    }

    public static Problem unsupported(String version, String oldest) {
        return new Problem(
                Reason.UNSUPPORTED,
                "version " + version + " is too old",
                "Upgrade the server to " + oldest + " or newer.");
    }
}
