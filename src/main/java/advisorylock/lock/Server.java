package advisorylock.lock;

/**
 * The server that answered for a member.
 *
 * @param id equal for two members only if they are one server
 * @param epoch changes when the server loses its sessions; 0 where hidden
 * @param lockTableCapacity PostgreSQL's nominal capacity; else 0
 */
public record Server(Engine engine, String version, String id, long epoch, boolean primary, long lockTableCapacity) {

    /** Whether this server's sessions can still exist on the one seen later. */
    public boolean isContinuedBy(Server later) {
        return id.equals(later.id) && (epoch == later.epoch || epoch == 0 || later.epoch == 0);
    }
}
