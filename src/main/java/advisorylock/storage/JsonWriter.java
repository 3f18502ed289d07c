package advisorylock.storage;

import advisorylock.lock.Text;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes the fields of a saved state or of the API. Its exceptions are unchecked, so that lambdas can use it. */
public final class JsonWriter {
    private final JsonGenerator json;

    /** A call of the generator. */
    interface Step {
        void on(JsonGenerator json) throws IOException;
    }

    private JsonWriter(JsonGenerator json) {
        this.json = json;
    }

    /** Writes a document of one object, and closes the generator. */
    public static void writeObject(JsonGenerator json, Consumer<JsonWriter> fields) throws IOException {
        try (json) {
            json.writeStartObject();
            fields.accept(new JsonWriter(json));
            json.writeEndObject();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** The value is a text, a number, a flag or a constant. */
    public JsonWriter field(String name, @Nullable Object value) {
        return raw(out -> out.writeObjectField(name, value instanceof Enum<?> constant ? Text.lower(constant) : value));
    }

    /** JSON has no infinity, so that becomes null. */
    public JsonWriter decimal(String name, double value) {
        return field(name, Double.isFinite(value) ? BigDecimal.valueOf(value) : null);
    }

    public <T> JsonWriter texts(String name, List<T> elements, Function<T, String> text) {
        String[] texts = elements.stream().map(text).toArray(String[]::new);
        return raw(out -> out.writeFieldName(name)).raw(out -> out.writeArray(texts, 0, texts.length));
    }

    public JsonWriter object(String name, Runnable fields) {
        raw(out -> out.writeObjectFieldStart(name));
        fields.run();
        return raw(JsonGenerator::writeEndObject);
    }

    public <T> JsonWriter objects(String name, Collection<T> elements, Consumer<T> fields) {
        raw(out -> out.writeArrayFieldStart(name));
        for (T element : elements) {
            raw(JsonGenerator::writeStartObject);
            fields.accept(element);
            raw(JsonGenerator::writeEndObject);
        }
        return raw(JsonGenerator::writeEndArray);
    }

    JsonWriter raw(Step step) {
        try {
            step.on(json);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
