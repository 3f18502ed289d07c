package advisorylock.lock;

/**
 * One taking of a key by a session. A retake that the server reveals is a different acquisition.
 *
 * @param order MySQL's event id at the request, which grows within a session; else 0
 * @param instance MariaDB's serial number of the lock; else 0
 */
public record Acquisition(Key key, long order, long instance) {
    public Acquisition(Key key) {
        this(key, 0, 0);
    }
}
