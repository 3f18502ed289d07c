package advisorylock.rule;

import advisorylock.lock.Engine;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.util.Set;

/** Gives a policy to the holds that match all of its patterns. */
public record Rule(Policy policy, KeyPattern key, Glob database, Glob user, Glob application) {

    public Rule(Policy policy, KeyPattern key) {
        this(policy, key, Glob.ANY, Glob.ANY, Glob.ANY);
    }

    /** Whether a later rule can never match on these engines, because this one always does first. */
    public boolean shadows(Rule later, Set<Engine> engines) {
        if (later.key.matchesNothing()
                || !database.covers(later.database)
                || !user.covers(later.user)
                || !application.covers(later.application)) {
            return false;
        }
        boolean onPostgres = engines.contains(Engine.POSTGRESQL);
        if (engines.size() == 1 && onPostgres && later.key.whyNotOnPostgres().isPresent()) {
            // It is meant for an engine that is not configured yet.
            return key.covers(later.key, Key.Form.FOLDED_NAME);
        }
        return (!onPostgres || (key.covers(later.key, Key.Form.NUMBER) && key.covers(later.key, Key.Form.PAIR)))
                && (!engines.contains(Engine.MYSQL) || key.covers(later.key, Key.Form.FOLDED_NAME))
                && (!engines.contains(Engine.MARIADB) || key.covers(later.key, Key.Form.CUT_NAME));
    }

    boolean admits(Identity holder) {
        return database.matches(holder.database())
                && user.matches(holder.user())
                && application.matches(holder.application());
    }
}
