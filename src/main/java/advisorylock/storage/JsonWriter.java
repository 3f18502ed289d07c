package advisorylock.storage;

import advisorylock.lock.Text;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.function.Consumer;

/** Writes the fields of a saved state. It throws {@link UncheckedIOException}, so that lambdas can use it. */
final class JsonWriter {
    private final JsonGenerator json;

    /** A call of the generator. */
    interface Step {
        void on(JsonGenerator json) throws IOException;
    }

    JsonWriter(JsonGenerator json) {
        this.json = json;
    }

    /** The value is a text, a number, a flag or a constant. */
    JsonWriter field(String name, Object value) {
        return raw(out -> out.writeObjectField(name, value instanceof Enum<?> constant ? Text.lower(constant) : value));
    }

    JsonWriter object(String name, Runnable fields) {
        raw(out -> out.writeObjectFieldStart(name));
        fields.run();
        return raw(JsonGenerator::writeEndObject);
    }

    <T> JsonWriter objects(String name, Collection<T> elements, Consumer<T> fields) {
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
