package advisorylock.storage;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** One object of a saved state, read whole. A field that is missing or of the wrong type throws a runtime exception. */
record JsonObject(Map<?, ?> fields) {
    /** Reads the value that starts at the parser's current token. */
    static JsonObject read(JsonParser json) throws IOException {
        return new JsonObject((Map<?, ?>) value(json));
    }

    private static Object value(JsonParser json) throws IOException {
        switch (json.currentToken()) {
            case START_OBJECT -> {
                Map<String, Object> fields = new HashMap<>();
                for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                    json.nextToken();
                    fields.put(name, value(json));
                }
                return fields;
            }
            case START_ARRAY -> {
                List<Object> elements = new ArrayList<>();
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(value(json));
                }
                return elements;
            }
            default -> {
                return json.currentToken().isNumeric()
                        ? json.getLongValue()
                        : json.currentToken().isBoolean() ? json.getBooleanValue() : json.getText();
            }
        }
    }

    boolean has(String name) {
        return fields.containsKey(name);
    }

    String text(String name) {
        return (String) get(name);
    }

    long number(String name) {
        return (Long) get(name);
    }

    int count(String name) {
        return Math.toIntExact(number(name));
    }

    boolean flag(String name) {
        return (Boolean) get(name);
    }

    <E extends Enum<E>> E constant(String name, Class<E> type) {
        return Enum.valueOf(type, text(name).toUpperCase(Locale.ROOT));
    }

    JsonObject object(String name) {
        return new JsonObject((Map<?, ?>) get(name));
    }

    List<?> list(String name) {
        return (List<?>) get(name);
    }

    <T> List<T> objects(String name, Function<JsonObject, T> reader) {
        return list(name).stream()
                .map(element -> reader.apply(new JsonObject((Map<?, ?>) element)))
                .toList();
    }

    private Object get(String name) {
        return requireNonNull(fields.get(name));
    }
}
