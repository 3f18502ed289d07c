package advisorylock.storage;

import advisorylock.lock.Key;
import advisorylock.track.KeyFamily;
import advisorylock.track.UnnamedLockUsage;
import advisorylock.track.Usage;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What {@code suggest} has learnt, in a saved state. */
final class UsageFormat {
    private UsageFormat() {}

    static void write(JsonWriter out, UnnamedLockUsage.Saved usage) {
        out.field("watching_since", usage.watchingSince().toString())
                .objects("matched", new TreeSet<>(usage.matchedNames()), name -> out.field("lock", name))
                .objects("families", usage.families(), family -> write(out, family));
    }

    private static void write(JsonWriter out, UnnamedLockUsage.Family family) {
        KeyFamily id = family.id();
        SessionFormat.write(out, id.holder());
        out.field("db_cluster", id.cluster())
                .field("form", id.form())
                .field("prefix", id.prefix())
                .field("transactional", id.transactional())
                .objects("keys", family.keys().entrySet(), key -> write(out, key.getKey(), key.getValue()))
                .object("other_keys", () -> write(out, family.otherKeys()));
    }

    private static void write(JsonWriter out, Key key, Usage usage) {
        write(out.field("number", key.number()).field("name", key.name()), usage);
    }

    private static void write(JsonWriter out, Usage usage) {
        out.field("holds", usage.holds())
                .field("longest_hold", usage.longestHoldNanos())
                .field("longest_wait", usage.longestWaitNanos())
                .field("overdue_holds", usage.overdueHolds())
                .field("longest_overdue_hold", usage.longestOverdueNanos());
    }

    static UnnamedLockUsage.Saved read(JsonObject in) {
        return new UnnamedLockUsage.Saved(
                in.moment("watching_since"),
                in.objects("families", UsageFormat::family),
                Set.copyOf(in.objects("matched", matched -> matched.text("lock"))));
    }

    private static UnnamedLockUsage.Family family(JsonObject in) {
        Key.Form form = in.constant("form", Key.Form.class);
        Map<Key, Usage> keys = new LinkedHashMap<>();
        in.objects("keys").forEach(key -> keys.put(new Key(form, key.whole("number"), key.text("name")), usage(key)));
        KeyFamily id = new KeyFamily(
                in.text("db_cluster"), SessionFormat.identity(in), form, in.text("prefix"), in.is("transactional"));
        return new UnnamedLockUsage.Family(id, keys, usage(in.object("other_keys")));
    }

    private static Usage usage(JsonObject in) {
        return new Usage(
                in.whole("holds"),
                in.whole("longest_hold"),
                in.whole("longest_wait"),
                in.whole("overdue_holds"),
                in.whole("longest_overdue_hold"));
    }
}
