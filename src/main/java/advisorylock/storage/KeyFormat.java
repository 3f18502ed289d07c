package advisorylock.storage;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.PackedKeys;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;

/** Keys in a saved state. PostgreSQL's are packed into Base64; each name is a list of name, number, order and instance. */
final class KeyFormat {
    private KeyFormat() {}

    /** The keys are all of one form. */
    static void write(JsonWriter out, List<Acquisition> keys) {
        Key first = keys.get(0).key();
        out.field("form", first.form());
        if (first.isPerDatabase()) {
            ByteBuffer numbers = ByteBuffer.allocate(keys.size() * Long.BYTES);
            for (int i = 0; i < keys.size(); i++) {
                numbers.putLong(
                        keys instanceof PackedKeys packed
                                ? packed.number(i)
                                : keys.get(i).key().number());
            }
            out.field("space", first.name()).raw(json -> json.writeBinaryField("numbers", numbers.array()));
            return;
        }
        out.raw(json -> {
            json.writeArrayFieldStart("names");
            for (Acquisition taken : keys) {
                json.writeStartArray();
                json.writeString(taken.key().name());
                json.writeNumber(taken.key().number());
                json.writeNumber(taken.order());
                json.writeNumber(taken.instance());
                json.writeEndArray();
            }
            json.writeEndArray();
        });
    }

    static List<Acquisition> read(JsonObject in) {
        Key.Form form = in.constant("form", Key.Form.class);
        if (in.has("numbers")) {
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(in.text("numbers")));
            long[] numbers = new long[bytes.capacity() / Long.BYTES];
            bytes.asLongBuffer().get(numbers);
            return new PackedKeys(form, in.text("space"), numbers);
        }
        return in.list("names", Object.class).stream()
                .map(entry -> (List<?>) entry)
                .map(entry -> new Acquisition(
                        new Key(form, (Long) entry.get(1), (String) entry.get(0)), (Long) entry.get(2), (Long)
                                entry.get(3)))
                .toList();
    }
}
