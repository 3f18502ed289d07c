package advisorylock.source;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * A socket that closes when a deadline passes. The drivers' own timeouts apply to each read, double over TLS, and never
 * end a server that trickles.
 */
final class DeadlineSocket extends Socket {
    private final LongSupplier remainingNanos;
    private volatile int driverTimeout;

    DeadlineSocket(LongSupplier remainingNanos) {
        super(Proxy.NO_PROXY);
        this.remainingNanos = remainingNanos;
    }

    @Override
    public void connect(SocketAddress address, int ignoredTimeout) throws IOException {
        super.connect(address, remainingMillis());
    }

    @Override
    public synchronized void setSoTimeout(int timeout) {
        driverTimeout = timeout;
    }

    @Override
    public synchronized int getSoTimeout() {
        return driverTimeout;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int remaining = remainingMillis();
                boolean driverIsSooner = driverTimeout > 0 && driverTimeout < remaining;
                DeadlineSocket.super.setSoTimeout(driverIsSooner ? driverTimeout : remaining);
                try {
                    return in.read(buffer, offset, length);
                } catch (SocketTimeoutException e) {
                    throw driverIsSooner ? e : expire();
                }
            }
        };
    }

    private int remainingMillis() throws IOException {
        long remaining = remainingNanos.getAsLong();
        if (remaining <= 0) {
            throw expire();
        }
        return (int) TimeUnit.NANOSECONDS.toMillis(remaining) + 1;
    }

    private SocketTimeoutException expire() throws IOException {
        close();
        return new SocketTimeoutException("the sampling timeout has passed");
    }
}
