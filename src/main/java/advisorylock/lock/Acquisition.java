package advisorylock.lock;

import java.util.List;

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

    /** The one that its session asked for last. PostgreSQL does not say, so there it is the first. */
    public static Acquisition newest(List<Acquisition> acquisitions) {
        Acquisition newest = acquisitions.get(0);
        for (int i = 1; !newest.key.isPerDatabase() && i < acquisitions.size(); i++) {
            newest = acquisitions.get(i).order > newest.order ? acquisitions.get(i) : newest;
        }
        return newest;
    }
}
