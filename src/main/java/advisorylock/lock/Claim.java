package advisorylock.lock;

import java.util.List;
import java.util.function.Function;

/** All keys of one form that one session holds in one mode. The grants are distinct, and there is at least one. */
public record Claim(Session session, Mode mode, List<Grant> grants, Function<Grant, Evidence> evidence) {

    public Key.Form form() {
        return grants.get(0).key().form();
    }
}
