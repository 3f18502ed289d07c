package advisorylock.source.pool;

import advisorylock.lock.Problem.Reason;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/**
 * A member's connections that we have given up on, and that the server has not closed yet. A backend that waits for a
 * lock does not notice that its client has left, so logging in again and again would use up the server's connections.
 */
final class AbandonedSocketLimit {

    /** Two, so that one connection which the network has lost does not hold up the next login. */
    private static final int LIMIT = 2;

    private final Queue<DeadlineSocket> sockets = new ConcurrentLinkedQueue<>();

    void add(DeadlineSocket socket) {
        sockets.add(socket);
    }

    void releaseIf(Predicate<DeadlineSocket> finished) {
        List<DeadlineSocket> done = sockets.stream().filter(finished).toList();
        sockets.removeAll(done);
        done.forEach(DeadlineSocket::release);
    }

    void requireRoomForLogin() throws LoginFailure {
        if (sockets.size() >= LIMIT) {
            throw new LoginFailure(
                    Reason.TIMEOUT,
                    "two attempts got no answer within sampling.timeout, and the server still has their connections open",
                    "Check that the server is responsive, and that nothing blocks logins, such as VACUUM FULL on a system"
                            + " catalogue or a slow init_connect. The exporter logs in again once either connection ends.");
        }
    }
}
