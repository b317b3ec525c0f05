package io.klaimflow.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A JSON object for {@code --json} and the JSON log. Its fields keep the order that they are added in. */
public final class JsonObject {
    // Jackson's generator alone, because an ObjectMapper would add much to the start-up time.
    private static final JsonFactory FACTORY =
            JsonFactory.builder().disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE).build();

    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    /** @param value a string, number, boolean, {@link Value} or {@code JsonObject}, or a list or map of those */
    public JsonObject add(String name, @Nullable Object value) {
        fields.put(name, value);
        return this;
    }

    JsonObject addAll(JsonObject other) {
        fields.putAll(other.fields);
        return this;
    }

    @Override
    public String toString() {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(text)) {
            write(json, fields);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Printable.line(text.toString());
    }

    private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
        if (value instanceof JsonObject object) {
            write(json, object.fields);
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> field : map.entrySet()) {
                json.writeFieldName((String) field.getKey());
                write(json, field.getValue());
            }
            json.writeEndObject();
        } else if (value instanceof Collection<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                write(json, item);
            }
            json.writeEndArray();
        } else if (value instanceof Value data) {
            // The language's own spelling keeps numbers exact, and the same as in 'klaim get'.
            json.writeRawValue(Json.write(data));
        } else {
            json.writeObject(value); // Without a codec this takes only null, strings, numbers and booleans.
        }
    }

    /** Prints one array, an element to a line, as the producer hands them over. */
    public static void printArray(Terminal terminal, Consumer<Consumer<JsonObject>> producer) {
        AtomicBoolean opened = new AtomicBoolean();
        producer.accept(element -> terminal.print((opened.getAndSet(true) ? ",\n" : "[\n") + element));
        terminal.print(opened.get() ? "\n]\n" : "[]\n");
    }
}
