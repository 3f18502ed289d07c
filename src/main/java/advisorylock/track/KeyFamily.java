package advisorylock.track;

import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keys under {@code unnamed} that seem to serve one purpose, since one application takes them and they begin alike.
 *
 * @param holder without its client; the database is empty where keys are server-wide
 * @param prefix what the keys' texts start with; empty for PostgreSQL's single numbers
 * @param transactional they were only ever seen inside transactions
 */
public record KeyFamily(String cluster, Identity holder, Key.Form form, String prefix, boolean transactional) {
    /** A name's own part begins with its first word that has a digit. */
    private static final Pattern NAME_PREFIX = Pattern.compile("(?:[^\\d*]*[^\\p{Alnum}*])?");

    public static KeyFamily of(String cluster, HoldGroup group, Key key) {
        Identity who = group.session().identity();
        return new KeyFamily(
                cluster,
                new Identity(group.firstKey().database(), who.user(), who.application(), ""),
                key.form(),
                prefixOf(key),
                !group.history().sessionScoped()
                        && !group.session().activity().transaction().isEmpty());
    }

    private static String prefixOf(Key key) {
        Matcher name = NAME_PREFIX.matcher(key.name());
        return key.form() == Key.Form.PAIR
                ? key.first() + ","
                : !key.isPerDatabase() && name.lookingAt() ? name.group() : "";
    }
}
