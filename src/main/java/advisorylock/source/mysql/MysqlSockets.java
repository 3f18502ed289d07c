package advisorylock.source.mysql;

import advisorylock.source.pool.ConnectionSocket;
import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.ServerSession;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.protocol.StandardSocketFactory;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLSocket;

/** Hands the driver the socket and the TLS of the {@link ConnectionSocket}. */
public final class MysqlSockets extends StandardSocketFactory {

    @Override
    protected Socket createSocket(PropertySet properties) {
        return ConnectionSocket.current().newSocket();
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // the driver's signature
    public <T extends Closeable> T performTlsHandshake(SocketConnection connection, ServerSession session, Log log)
            throws IOException {
        SSLSocket secured = ConnectionSocket.current().secure(rawSocket);
        secured.startHandshake();
        sslSocket = secured;
        return (T) secured;
    }
}
