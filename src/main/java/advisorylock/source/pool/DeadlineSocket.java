package advisorylock.source.pool;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.SocketTimeoutException;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A socket on which nothing waits past a deadline. The drivers' own timeouts are not enough: they start again with each
 * read, count twice over TLS, and do not end a write.
 *
 * <p>A read that reaches the deadline abandons the socket. The driver can then neither use nor close it, and its owner
 * can watch for the server to close the other end.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // the overrides only read volatile fields
final class DeadlineSocket extends Socket {

    /** A request of this size fits in the kernel's send buffer, so writing it cannot block and needs no timer. */
    private static final int BUFFERED_BYTES = 16 * 1024;

    /** By name, since not every platform has them, nor does a runtime without the module jdk.net. */
    private static final Set<String> KEEPALIVE_OPTIONS = Set.of("TCP_KEEPIDLE", "TCP_KEEPINTERVAL");

    private static final int KEEPALIVE_SECONDS = 5;

    private final ScheduledExecutorService timer;
    private final Consumer<DeadlineSocket> onAbandoned;
    private volatile Deadline deadline;
    private volatile boolean abandoned;
    private long bytesWrittenSinceRead;

    DeadlineSocket(Deadline deadline, ScheduledExecutorService timer, Consumer<DeadlineSocket> onAbandoned) {
        super(Proxy.NO_PROXY);
        this.deadline = deadline;
        this.timer = timer;
        this.onAbandoned = onAbandoned;
    }

    void setDeadline(Deadline next) {
        deadline = next;
    }

    boolean isUsable() {
        return isConnected() && !isClosed() && !abandoned;
    }

    @Override
    public void connect(SocketAddress address, int driverTimeoutMillis) throws IOException {
        super.connect(address, remainingMillis());
    }

    /** Hides the timeout of the latest read, for which TLS would wait once more when it closes. */
    @Override
    public int getSoTimeout() {
        return 0;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        InputStream in = super.getInputStream();
        return new InputStream() {
            @Override
            public int available() throws IOException {
                return in.available();
            }

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                bytesWrittenSinceRead = 0;
                try {
                    setSoTimeout(remainingMillis());
                    return in.read(buffer, offset, length);
                } catch (SocketTimeoutException e) {
                    abandon();
                    // Of another type, since pgjdbc reads again after a timeout that it did not ask for.
                    throw new SocketException("no answer before the deadline");
                }
            }
        };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(byte[] buffer, int offset, int length) throws IOException {
                bytesWrittenSinceRead += length;
                Future<?> timeout = bytesWrittenSinceRead <= BUFFERED_BYTES
                        ? null
                        : timer.schedule(DeadlineSocket.this::release, remainingMillis(), TimeUnit.MILLISECONDS);
                try {
                    out.write(buffer, offset, length);
                } finally {
                    if (timeout != null) {
                        timeout.cancel(false);
                    }
                }
            }
        };
    }

    private int remainingMillis() throws SocketTimeoutException {
        int millis = deadline.remainingMillis();
        if (millis <= 0 || abandoned) {
            throw new SocketTimeoutException("the deadline has passed");
        }
        return millis;
    }

    /** Tells the server that we have left. Keepalives find out if the server's machine goes away meanwhile. */
    @SuppressWarnings("unchecked") // both options take an Integer
    private void abandon() throws IOException {
        if (!abandoned) {
            shutdownOutput();
            setKeepAlive(true);
            for (SocketOption<?> option : supportedOptions()) {
                if (KEEPALIVE_OPTIONS.contains(option.name())) {
                    setOption((SocketOption<Integer>) option, KEEPALIVE_SECONDS);
                }
            }
            abandoned = true;
            onAbandoned.accept(this);
        }
    }

    /** For an abandoned socket: whether the server has neither closed its end nor gone on to send its answer. */
    boolean isServerStuck() {
        try {
            InputStream input = super.getInputStream();
            setSoTimeout(1);
            input.skipNBytes(input.available());
            input.read();
            return false;
        } catch (IOException e) {
            return e instanceof SocketTimeoutException;
        }
    }

    @Override
    public void shutdownInput() throws IOException {
        if (!abandoned) {
            super.shutdownInput();
        }
    }

    /** Never blocks. Whatever waits on the socket fails at once. */
    @Override
    public void close() {
        if (!abandoned) {
            release();
        }
    }

    /** Closes the socket even if it is abandoned. */
    void release() {
        try {
            super.close();
        } catch (IOException e) {
            // It is unusable either way.
        }
    }
}
