package advisorylock.lock;

import java.util.List;

/**
 * One acquisition of a key. A retake that the server reveals is a different grant.
 *
 * @param order MySQL's event id at the request, which grows within a session; else 0
 * @param instance MariaDB's serial number of the lock; else 0
 */
public record Grant(Key key, long order, long instance) {

    public Grant(Key key) {
        this(key, 0, 0);
    }

    /** The one that its session asked for last. */
    public static Grant newest(List<Grant> grants) {
        Grant newest = grants.get(0);
        for (int i = 1; !newest.key.isPerDatabase() && i < grants.size(); i++) {
            newest = grants.get(i).order > newest.order ? grants.get(i) : newest;
        }
        return newest;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Grant grant
                && order == grant.order
                && instance == grant.instance
                && key.equals(grant.key);
    }

    @Override
    public int hashCode() {
        return 31 * key.hashCode() + Long.hashCode(instance);
    }
}
