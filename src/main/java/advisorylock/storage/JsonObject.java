package advisorylock.storage;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An object of a saved state or of the API, read whole. A field that is missing or has the wrong type throws {@link Malformed}. */
public record JsonObject(Map<?, ?> fields) {
    /** The JSON is not what this version of the exporter writes. */
    public static final class Malformed extends RuntimeException {}

    /** Passes every text through the filter. */
    public static JsonObject parse(byte[] bytes, UnaryOperator<String> filter) {
        try (JsonParser json = new JsonFactory().createParser(bytes)) {
            json.nextToken();
            return as(JsonObject.class, value(json, filter));
        } catch (IOException e) {
            throw new Malformed();
        }
    }

    /** Reads the object that starts at the parser's current token. */
    static JsonObject read(JsonParser json) throws IOException {
        return as(JsonObject.class, value(json, text -> text));
    }

    private static @Nullable Object value(JsonParser json, UnaryOperator<String> filter) throws IOException {
        if (json.hasToken(JsonToken.START_OBJECT)) {
            Map<String, @Nullable Object> fields = new HashMap<>();
            while (json.nextValue() != JsonToken.END_OBJECT) {
                fields.put(json.currentName(), value(json, filter));
            }
            return new JsonObject(fields);
        }
        if (json.hasToken(JsonToken.START_ARRAY)) {
            List<@Nullable Object> elements = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                elements.add(value(json, filter));
            }
            return elements;
        }
        return switch (as(JsonToken.class, json.currentToken())) {
            case VALUE_STRING -> filter.apply(json.getText());
            case VALUE_NUMBER_INT -> Long.valueOf(json.getLongValue());
            case VALUE_NUMBER_FLOAT -> Double.valueOf(json.getDoubleValue());
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            default -> null;
        };
    }

    public boolean has(String name) {
        return fields.get(name) != null;
    }

    /** Empty where it is null or missing. */
    public String text(String name) {
        return has(name) ? as(String.class, fields.get(name)) : "";
    }

    public boolean is(String name) {
        return as(Boolean.class, fields.get(name));
    }

    public double number(String name) {
        return as(Number.class, fields.get(name)).doubleValue();
    }

    public Optional<Double> numberIfKnown(String name) {
        return has(name) ? Optional.of(number(name)) : Optional.empty();
    }

    public long whole(String name) {
        return as(Long.class, fields.get(name));
    }

    int count(String name) {
        return Math.toIntExact(whole(name));
    }

    public Instant moment(String name) {
        try {
            return Instant.parse(text(name));
        } catch (DateTimeParseException e) {
            throw new Malformed();
        }
    }

    <E extends Enum<E>> E constant(String name, Class<E> type) {
        return Enum.valueOf(type, text(name).toUpperCase(Locale.ROOT));
    }

    public JsonObject object(String name) {
        return as(JsonObject.class, fields.get(name));
    }

    public List<JsonObject> objects(String name) {
        return list(name, JsonObject.class);
    }

    <T> List<T> objects(String name, Function<JsonObject, T> reader) {
        return objects(name).stream().map(reader).toList();
    }

    public List<String> texts(String name) {
        return list(name, String.class);
    }

    <T> List<T> list(String name, Class<T> type) {
        List<?> elements = as(List.class, fields.get(name));
        return elements.stream().map(element -> as(type, element)).toList();
    }

    private static <T> T as(Class<T> type, @Nullable Object value) {
        if (value == null || !type.isInstance(value)) {
            throw new Malformed();
        }
        return type.cast(value);
    }
}
