package advisorylock.lock;

import org.jspecify.annotations.Nullable;

/**
 * A session, or a prepared transaction, as one sample saw it.
 *
 * @param slot unique at one moment on one server: the pid, a negated xid, or MySQL's thread id
 * @param id what an operator knows it by: the pid, the xid or the connection id; 0 where hidden
 * @param birth tells apart sessions with one slot; 0 where hidden
 * @param preparedName a prepared transaction's gid, which came from a literal and is for the operator's terminal only
 */
public record Session(
        long slot, long id, long birth, @Nullable SqlText preparedName, Identity identity, Activity activity) {

    public boolean isPrepared() {
        return preparedName != null;
    }

    /** Whether the other, which has the same slot, is this session and not a later one with its id. */
    public boolean isContinuedBy(Session other) {
        return birth == other.birth || birth == 0 || other.birth == 0;
    }

    public String label() {
        return isPrepared() ? "prepared:" + id : id == 0 ? "thread:" + slot : Long.toString(id);
    }
}
