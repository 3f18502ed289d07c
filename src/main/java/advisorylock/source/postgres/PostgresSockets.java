package advisorylock.source.postgres;

import advisorylock.source.pool.ConnectionSocket;
import java.io.IOException;
import java.net.Socket;
import org.postgresql.ssl.WrappedFactory;

/** Hands the driver the socket and the TLS of the {@link ConnectionSocket}. It calls no other method of a factory. */
public final class PostgresSockets extends WrappedFactory {
    @Override
    public Socket createSocket() {
        return ConnectionSocket.current().newSocket();
    }

    @Override
    public Socket createSocket(Socket plain, String host, int port, boolean autoClose) throws IOException {
        return ConnectionSocket.current().secure(plain);
    }
}
