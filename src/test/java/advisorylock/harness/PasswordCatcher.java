package advisorylock.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import advisorylock.config.TlsFiles;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/**
 * Begins a login as RDS does for an IAM user: it starts TLS and asks for the password in clear text, which none of the
 * MySQL builds under test can do. It then refuses the password, and quotes it in the refusal.
 */
public final class PasswordCatcher implements AutoCloseable {
    /** The server name is the one that the client asked for in TLS. */
    public record Login(String serverName, String password) {}

    private final Engine engine;
    private final SSLContext tls;
    private final ServerSocket listener =
            Unchecked.get(() -> new ServerSocket(Scratch.freePort(), 50, InetAddress.getLoopbackAddress()));
    private final List<Login> logins = new CopyOnWriteArrayList<>();

    public PasswordCatcher(Engine engine, CertificateAuthority.Identity identity) {
        this.engine = engine;
        tls = new TlsFiles(null, identity.certFile(), identity.keyFile()).context(new TrustManager[0]);
        Thread thread = new Thread(this::serve, "password-catcher");
        thread.setDaemon(true);
        thread.start();
    }

    public int port() {
        return listener.getLocalPort();
    }

    public Login awaitLogin() {
        return Wait.patiently().until(() -> logins, caught -> !caught.isEmpty()).get(0);
    }

    private void serve() {
        while (!listener.isClosed()) {
            try (Socket client = listener.accept()) {
                if (engine.isPostgres()) {
                    speakPostgres(client);
                } else {
                    speakMysql(client);
                }
            } catch (IOException e) {
                // The client has left, or the listener is closed.
            }
        }
    }

    private void speakPostgres(Socket plain) throws IOException {
        readPostgres(plain);
        plain.getOutputStream().write('S');
        SSLSocket client = secure(plain);
        readPostgres(client);
        writePostgres(client, 'R', "\0\0\0\3");
        client.getInputStream().skipNBytes(1);
        writePostgres(client, 'E', "SFATAL\0C28P01\0M" + refusal(client, readPostgres(client)) + "\0\0");
    }

    private void speakMysql(Socket plain) throws IOException {
        String capabilitiesAndSalt = "\u00df\u00ff-\2\0\70\0\25" + "\0".repeat(10) + "123456789012\0";
        writeMysql(plain, 0, "\n8.0.36\0\1\0\0\0saltsalt\0" + capabilitiesAndSalt + "mysql_native_password\0");
        readMysql(plain);
        SSLSocket client = secure(plain);
        readMysql(client);
        writeMysql(client, 3, "\u00femysql_clear_password\0");
        writeMysql(client, 5, "\u00ff\25\4#28000" + refusal(client, readMysql(client)));
    }

    private SSLSocket secure(Socket plain) throws IOException {
        return (SSLSocket) tls.getSocketFactory().createSocket(plain, null, true);
    }

    private String refusal(SSLSocket client, String sent) {
        String serverName = ((ExtendedSSLSession) client.getSession())
                .getRequestedServerNames().stream()
                        .map(name -> ((SNIHostName) name).getAsciiName())
                        .findFirst()
                        .orElse("");
        String password = sent.replace("\0", "");
        logins.add(new Login(serverName, password));
        return "refused " + password;
    }

    private static String readPostgres(Socket client) throws IOException {
        DataInputStream input = new DataInputStream(client.getInputStream());
        return new String(input.readNBytes(input.readInt() - 4), ISO_8859_1);
    }

    private static void writePostgres(Socket client, char type, String body) throws IOException {
        DataOutputStream output = new DataOutputStream(client.getOutputStream());
        output.write(type);
        output.writeInt(body.length() + 4);
        output.write(body.getBytes(ISO_8859_1));
    }

    public static String readMysql(Socket client) throws IOException {
        DataInputStream input = new DataInputStream(client.getInputStream());
        return new String(input.readNBytes(Integer.reverseBytes(input.readInt()) & 0xffffff), ISO_8859_1);
    }

    public static void writeMysql(Socket client, int sequence, String body) throws IOException {
        DataOutputStream output = new DataOutputStream(client.getOutputStream());
        output.writeInt(Integer.reverseBytes(sequence << 24 | body.length()));
        output.write(body.getBytes(ISO_8859_1));
    }

    @Override
    public void close() {
        Unchecked.run(listener::close);
    }
}
