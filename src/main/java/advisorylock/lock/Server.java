package advisorylock.lock;

/**
 * The server that answered for a member. It means the same in any process, so it can be saved.
 *
 * @param id equal for two members only if they are one server
 * @param lockTableCapacity PostgreSQL's nominal capacity; else 0
 * @param maxConnections 0 where unknown
 */
public record Server(
        Engine engine,
        String version,
        Hosting hosting,
        String id,
        Boot boot,
        boolean primary,
        long lockTableCapacity,
        long maxConnections) {
    /** Who runs the server, where that changes what its administrator may do. */
    public enum Hosting {
        OTHER,
        AWS_RDS,
        AZURE
    }

    /**
     * When the server last lost all its sessions, in microseconds since 1970 on its own clock. It is a range, since
     * MySQL gives only whole seconds and PostgreSQL may hide a recovery from a crash.
     */
    public record Boot(long earliestMicros, long latestMicros) {
        public boolean overlaps(Boot other) {
            return earliestMicros <= other.latestMicros && other.earliestMicros <= latestMicros;
        }

        public Boot intersection(Boot other) {
            return new Boot(Math.max(earliestMicros, other.earliestMicros), Math.min(latestMicros, other.latestMicros));
        }
    }

    public Server withBoot(Boot other) {
        return new Server(engine, version, hosting, id, other, primary, lockTableCapacity, maxConnections);
    }

    /** Whether this server's sessions can still exist on the one seen later. */
    public boolean isContinuedBy(Server later) {
        return id.equals(later.id) && boot.overlaps(later.boot);
    }
}
