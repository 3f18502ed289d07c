package advisorylock.cli;

import advisorylock.lock.Text;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An object in an answer of the API. The answer may come from anywhere, so its texts are made safe for a terminal as
 * they are read, and a field that is missing or has the wrong type throws {@link Malformed}.
 */
record ApiObject(Map<?, ?> fields) {
    /** The answer is not one that this version of the exporter gives. */
    static final class Malformed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    static ApiObject parse(byte[] answer) {
        try (JsonParser json = new JsonFactory().createParser(answer)) {
            json.nextToken();
            return as(ApiObject.class, read(json));
        } catch (IOException e) {
            throw new Malformed();
        }
    }

    private static @Nullable Object read(JsonParser json) throws IOException {
        if (json.hasToken(JsonToken.START_OBJECT)) {
            Map<String, @Nullable Object> fields = new HashMap<>();
            while (json.nextValue() != JsonToken.END_OBJECT) {
                fields.put(json.currentName(), read(json));
            }
            return new ApiObject(fields);
        }
        if (json.hasToken(JsonToken.START_ARRAY)) {
            List<@Nullable Object> elements = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                elements.add(read(json));
            }
            return elements;
        }
        return switch (as(JsonToken.class, json.currentToken())) {
            case VALUE_STRING -> Text.printable(json.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> json.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            default -> null;
        };
    }

    boolean has(String name) {
        return fields.get(name) != null;
    }

    /** Empty where the API has null. */
    String text(String name) {
        return has(name) ? as(String.class, fields.get(name)) : "";
    }

    boolean is(String name) {
        return as(Boolean.class, fields.get(name));
    }

    double number(String name) {
        return as(Double.class, fields.get(name));
    }

    long count(String name) {
        return (long) number(name);
    }

    Optional<Double> numberIfKnown(String name) {
        return has(name) ? Optional.of(number(name)) : Optional.empty();
    }

    Instant moment(String name) {
        try {
            return Instant.parse(text(name));
        } catch (DateTimeParseException e) {
            throw new Malformed();
        }
    }

    ApiObject object(String name) {
        return as(ApiObject.class, fields.get(name));
    }

    List<ApiObject> objects(String name) {
        return list(name, ApiObject.class);
    }

    List<String> texts(String name) {
        return list(name, String.class);
    }

    private <T> List<T> list(String name, Class<T> type) {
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
