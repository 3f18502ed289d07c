package advisorylock.lock;

import java.util.List;
import java.util.function.Function;

/**
 * All keys of one form that one session holds in one mode, as one sample saw them.
 *
 * @param acquisitions distinct, and at least one, also in a truncated sample
 * @param omitted how many more keys it holds, which a truncated sample counted but left out
 */
public record SessionLocks(
        Session session,
        Mode mode,
        List<Acquisition> acquisitions,
        int omitted,
        Function<Acquisition, Evidence> evidence) {
    public Key.Form form() {
        return acquisitions.get(0).key().form();
    }

    public int count() {
        return acquisitions.size() + omitted;
    }
}
