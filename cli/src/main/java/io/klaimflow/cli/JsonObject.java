package io.klaimflow.cli;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A JSON object for {@code --json}, whose fields keep the order that they are added in. */
final class JsonObject {
    private final List<String> fields = new ArrayList<>();

    JsonObject add(String name, @Nullable String text) {
        return addJson(name, text == null ? "null" : Printable.line(Json.quote(text)));
    }

    JsonObject add(String name, @Nullable Number number) {
        return addJson(name, String.valueOf(number));
    }

    JsonObject add(String name, boolean flag) {
        return addJson(name, Boolean.toString(flag));
    }

    JsonObject add(String name, Value value) {
        return addJson(name, Printable.line(Json.write(value)));
    }

    JsonObject add(String name, Map<String, Value> values) {
        JsonObject object = new JsonObject();
        values.forEach(object::add);
        return addJson(name, object.toString());
    }

    /** @param items numbers or objects */
    JsonObject add(String name, List<?> items) {
        return addJson(name, items.stream().map(Object::toString).collect(Collectors.joining(",", "[", "]")));
    }

    JsonObject addAll(JsonObject other) {
        fields.addAll(other.fields);
        return this;
    }

    private JsonObject addJson(String name, String json) {
        fields.add(Json.quote(name) + ":" + json);
        return this;
    }

    @Override
    public String toString() {
        return "{" + String.join(",", fields) + "}";
    }

    /** Prints one array, an element to a line, as the producer hands them over. */
    static void printArray(Terminal terminal, Consumer<Consumer<JsonObject>> producer) {
        AtomicBoolean opened = new AtomicBoolean();
        producer.accept(element -> terminal.print((opened.getAndSet(true) ? ",\n" : "[\n") + element));
        terminal.print(opened.get() ? "\n]\n" : "[]\n");
    }
}
