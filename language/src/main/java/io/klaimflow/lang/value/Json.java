package io.klaimflow.lang.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Values as JSON text. Reading throws a {@link Failure} that says what is wrong; of duplicate keys the last wins.
 * Writing is canonical: compact, keys sorted, no exponent, no trailing zeros, and only the escapes that JSON demands.
 */
public final class Json {
    private static final int EXCERPT_CHARS = 80;

    // Keys are users' data: a table of them would keep them alive, and Jackson's refuses input that collides in it.
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Limits.MAX_VALUE_BYTES)
                    .maxNameLength(Limits.MAX_VALUE_BYTES)
                    .maxNumberLength(Limits.MAX_VALUE_BYTES)
                    .build())
            .build();

    private Json() {}

    /** Makes parsers that accept every legal value. Give them characters: they do not refuse malformed UTF-8. */
    public static JsonFactory factory() {
        return FACTORY;
    }

    public static Value parse(String json) {
        return limited(json.length(), () -> FACTORY.createParser(json), Json::read);
    }

    /** A non-empty array within all limits. */
    public static List<Value> parseTuple(String json) {
        return limited(json.length(), () -> FACTORY.createParser(json), Json::tuple);
    }

    /** As people give one: an array is a tuple, and any other value a tuple of one field. */
    public static List<Value> asTuple(Value value) {
        List<Value> tuple = value instanceof Value.Seq array ? array.items() : List.of(value);
        Limits.checkTuple(tuple);
        return tuple;
    }

    /** The same, from UTF-8. */
    public static List<Value> parseTuple(byte[] json, int offset, int length) {
        List<Value> plain = FastTupleParser.read(json, offset, length);
        return plain != null
                ? plain
                : limited(
                        length,
                        () -> {
                            CharBuffer text =
                                    StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(json, offset, length));
                            return FACTORY.createParser(text.array(), 0, text.limit());
                        },
                        Json::tuple);
    }

    /**
     * The value that begins at the parser's current token, or at its next if it has none. The parser is left at the
     * value's last token.
     */
    public static Value read(JsonParser parser) {
        return read(parser, false);
    }

    private static Value read(JsonParser parser, boolean stored) {
        try {
            if (!parser.hasCurrentToken()) {
                parser.nextToken();
            }
            return new JsonReader(parser, stored).value(0);
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    /** A value of stored state. */
    public static Value parseStored(String json) {
        return whole(() -> FACTORY.createParser(json), parser -> read(parser, true));
    }

    /** An object of stored state. The limits hold for each of its values, not for the whole. */
    public static Map<String, Value> parseFields(String jsonObject) {
        return whole(() -> FACTORY.createParser(jsonObject), parser -> {
            expect(parser, JsonToken.START_OBJECT, "expected a JSON object");
            Map<String, Value> fields = new LinkedHashMap<>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                String name = parser.currentName();
                parser.nextToken();
                fields.put(name, read(parser, true));
            }
            return fields;
        });
    }

    /** An array of stored state, which may be empty. The limits hold for each of its elements, not for the whole. */
    public static List<Value> parseRow(String jsonArray) {
        return whole(() -> FACTORY.createParser(jsonArray), Json::row);
    }

    /** The same, from UTF-8. */
    public static List<Value> parseRow(byte[] jsonArray) {
        List<Value> plain = FastTupleParser.read(jsonArray, 0, jsonArray.length);
        return plain != null ? plain : parseRow(new String(jsonArray, StandardCharsets.UTF_8));
    }

    /** Any number of arrays like that of {@link #parseRow}, in UTF-8. */
    public static void parseRows(byte[] jsonLines, Consumer<List<Value>> rows) {
        try (JsonParser parser = FACTORY.createParser(
                new InputStreamReader(new ByteArrayInputStream(jsonLines), StandardCharsets.UTF_8))) {
            while (parser.nextToken() != null) {
                rows.accept(row(parser));
            }
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    public static String write(Value value) {
        StringBuilder out = new StringBuilder();
        append(out, value);
        return out.toString();
    }

    /** Any text as a JSON string, also one that is over the limit of a value. */
    public static String quote(String text) {
        StringBuilder out = new StringBuilder();
        JsonWriter.string(out, text);
        return out.toString();
    }

    public static String writeTuple(List<Value> tuple) {
        StringBuilder out = new StringBuilder();
        appendTuple(out, tuple);
        return out.toString();
    }

    public static void append(StringBuilder out, Value value) {
        JsonWriter.value(out, value);
    }

    public static void appendTuple(StringBuilder out, List<Value> tuple) {
        JsonWriter.array(out, tuple);
    }

    /** The beginning of the value's JSON, for a message. */
    public static String excerpt(Value value) {
        return Values.clip(write(value), EXCERPT_CHARS);
    }

    private static List<Value> tuple(JsonParser parser) throws IOException {
        expect(parser, JsonToken.START_ARRAY, "a tuple must be a JSON array");
        List<Value> tuple = new JsonReader(parser, false).items(1);
        Limits.checkTuple(tuple);
        return tuple;
    }

    private static List<Value> row(JsonParser parser) throws IOException {
        expect(parser, JsonToken.START_ARRAY, "expected a JSON array");
        List<Value> row = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            row.add(read(parser, true));
        }
        return row;
    }

    private static void expect(JsonParser parser, JsonToken token, String otherwise) {
        if (parser.currentToken() != token) {
            throw new Failure(otherwise);
        }
    }

    /** A long text is measured first: 8 MiB of empty objects would fill the heap before they reach the limit. */
    private static <T> T limited(int length, Source source, Reading<T> reading) {
        if (length > Limits.MAX_VALUE_BYTES) {
            whole(source, parser -> {
                new JsonReader(parser, false).measure();
                return parser;
            });
        }
        return whole(source, reading);
    }

    private static <T> T whole(Source source, Reading<T> reading) {
        try (JsonParser parser = source.open()) {
            parser.nextToken();
            T result = reading.from(parser);
            if (parser.nextToken() != null) {
                throw malformed("more text follows the value", parser.currentTokenLocation());
            }
            return result;
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    private static RuntimeException refusal(IOException e) {
        if (e instanceof StreamConstraintsException) {
            return Limits.tooLarge();
        } else if (e instanceof CharacterCodingException) {
            return new Failure("not valid UTF-8");
        } else if (e instanceof JsonProcessingException syntax) {
            // What Jackson says after the cause is about its own classes and settings.
            String cause = syntax.getOriginalMessage()
                    .replaceFirst(
                            "(?s)(: enable `| \\(start marker| \\(for \\w+ starting| \\(not recognized as).*", "");
            return malformed(Terminals.harmless(Values.clip(cause, 2 * EXCERPT_CHARS)), syntax.getLocation());
        }
        return new UncheckedIOException(e);
    }

    private static Failure malformed(String cause, @Nullable JsonLocation at) {
        return new Failure("not valid JSON" + (at == null ? "" : " at column " + at.getColumnNr()) + ": " + cause);
    }

    private interface Source {
        JsonParser open() throws IOException;
    }

    private interface Reading<T> {
        T from(JsonParser parser) throws IOException;
    }
}
