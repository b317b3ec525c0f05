package io.klaimflow.runtime.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A record's headers in their order, and the two forms that they have as a tuple's third field. A header's value is a string,
 * {@code null}, or {@code {base64: "..."}} if its bytes are no string. All methods throw a {@link Failure} at what does not fit.
 */
public record TopicHeaders(List<Header> all) {
    public static final Value NONE = Value.Obj.of(Map.of());

    private static final String BASE64 = "base64";

    @SuppressWarnings("ArrayRecordComponent") // Headers are never compared.
    public record Header(String name, byte @Nullable [] value) {}

    /** From either form. A number or a boolean stands for its JSON text. */
    public static TopicHeaders of(Value field) {
        List<Header> all = new ArrayList<>();
        if (field instanceof Value.Obj byName) {
            byName.fields()
                    .forEach((name, values) -> (values instanceof Value.Seq several ? several.items() : List.of(values))
                            .forEach(value -> all.add(new Header(name, bytes(value)))));
        } else if (field instanceof Value.Seq pairs) {
            pairs.items().forEach(pair -> all.add(header(pair)));
        } else {
            throw misshapen();
        }
        // An object spells a name once, however often it is repeated.
        Limits.checkSize(
                all.stream().mapToLong(header -> header.name().length()).sum());
        return new TopicHeaders(all);
    }

    /** By name. A name that is repeated has the list of its values, in their order. */
    public Value asObject() {
        Map<String, List<Value>> byName = new HashMap<>();
        all.forEach(header -> byName.computeIfAbsent(name(header), unseen -> new ArrayList<>())
                .add(value(header)));
        Map<String, Value> fields = new HashMap<>();
        byName.forEach((name, values) -> fields.put(name, values.size() == 1 ? values.get(0) : Value.Seq.of(values)));
        return Value.Obj.of(fields);
    }

    /** Whether {@link #asObject} keeps their order. */
    public boolean isInOrderOfNames() {
        return IntStream.range(1, all.size())
                .allMatch(i -> Values.CODE_POINT_ORDER.compare(
                                all.get(i - 1).name(), all.get(i).name())
                        <= 0);
    }

    /** As {@code [name, value]} pairs, which also keep the order of different names. */
    public Value asList() {
        return Value.Seq.of(all.stream()
                .<Value>map(header -> Value.Seq.of(List.of(new Value.Str(name(header)), value(header))))
                .toList());
    }

    private static Header header(Value pair) {
        if (pair instanceof Value.Seq parts
                && parts.items().size() == 2
                && parts.items().get(0) instanceof Value.Str name) {
            return new Header(name.value(), bytes(parts.items().get(1)));
        }
        throw misshapen();
    }

    private static Failure misshapen() {
        return new Failure("a record's headers must be an object, or a list of [name, value] pairs");
    }

    private static byte @Nullable [] bytes(Value value) {
        if (value instanceof Value.Null) {
            return null;
        } else if (value instanceof Value.Scalar) {
            return (value instanceof Value.Str text ? text.value() : Json.write(value)).getBytes(UTF_8);
        } else if (value instanceof Value.Obj object
                && object.fields().size() == 1
                && object.fields().get(BASE64) instanceof Value.Str encoded) {
            try {
                return Base64.getDecoder().decode(encoded.value());
            } catch (IllegalArgumentException malformed) {
                throw new Failure("a header's value is not valid base64");
            }
        }
        throw new Failure("a header's value must be a string, a number, a boolean, null or {base64: \"...\"}");
    }

    private static String name(Header header) {
        return Values.storable(header.name());
    }

    private static Value value(Header header) {
        byte[] bytes = header.value();
        if (bytes == null) {
            return Value.NULL;
        }
        String text = new String(bytes, UTF_8);
        return text.indexOf(0) < 0 && Arrays.equals(text.getBytes(UTF_8), bytes)
                ? new Value.Str(text)
                : Value.Obj.of(Map.of(BASE64, new Value.Str(Base64.getEncoder().encodeToString(bytes))));
    }
}
