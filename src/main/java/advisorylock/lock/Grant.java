package advisorylock.lock;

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
