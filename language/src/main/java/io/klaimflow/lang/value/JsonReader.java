package io.klaimflow.lang.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads one value or tuple. It counts as it goes, so that input over a limit is refused before it fills the heap. */
final class JsonReader {
    private static final int MAX_LONG_CHARS = 18;

    private final JsonParser parser;
    private final boolean stored;
    private long weight;
    private long parts;

    /** @param stored whether a store's own state is read, which an earlier release may have let past the limit of parts */
    JsonReader(JsonParser parser, boolean stored) {
        this.parser = parser;
        this.stored = stored;
    }

    /** The value that begins at the parser's current token, inside {@code depth} lists and objects. */
    Value value(int depth) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == null) {
            throw new Failure("not valid JSON: there is no value");
        }
        countPart();
        return switch (token) {
            case START_ARRAY -> Value.Seq.of(items(depth + 1));
            case START_OBJECT -> Value.Obj.of(fields(depth + 1));
            case VALUE_STRING -> counted(new Value.Str(Values.storable(parser.getText())));
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> counted(number(token));
            case VALUE_TRUE, VALUE_FALSE -> counted(Value.Bool.of(token == JsonToken.VALUE_TRUE));
            case VALUE_NULL -> counted(Value.NULL);
            default -> throw new IllegalStateException("no value begins at " + token);
        };
    }

    /** Reads past the value at the current token and keeps nothing of it, only to refuse one that is too large. */
    void measure() throws IOException {
        int depth = 0;
        boolean first = true;
        for (JsonToken token = parser.currentToken(); token != null; token = depth == 0 ? null : parser.nextToken()) {
            if (token.isStructEnd()) {
                depth--;
            } else if (!first) {
                count(1); // a comma or a colon
            }
            if (token.isStructStart()) {
                Limits.checkDepth(++depth);
                count(2);
            } else if (token == JsonToken.FIELD_NAME) {
                count(parser.getTextLength() + 2L);
            } else if (token.isScalarValue()) {
                value(depth);
            }
            first = token.isStructStart();
        }
    }

    List<Value> items(int depth) throws IOException {
        Limits.checkDepth(depth);
        List<Value> items = new ArrayList<>(4);
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(value(depth));
            count(1);
        }
        count(items.isEmpty() ? 2 : 1);
        return items;
    }

    private Map<String, Value> fields(int depth) throws IOException {
        Limits.checkDepth(depth);
        Map<String, Value> fields = new HashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            countPart();
            String key = Values.storable(parser.currentName());
            parser.nextToken();
            Value replaced = fields.put(key, value(depth));
            count(replaced == null ? key.length() + 4L : -replaced.weight());
        }
        count(fields.isEmpty() ? 2 : 1);
        return fields;
    }

    private Value number(JsonToken token) throws IOException {
        return token == JsonToken.VALUE_NUMBER_INT && parser.getTextLength() <= MAX_LONG_CHARS
                ? Value.Num.of(parser.getLongValue())
                : Value.Num.parse(parser.getText());
    }

    private Value counted(Value scalar) {
        count(scalar.weight());
        return scalar;
    }

    private void countPart() {
        if (!stored) {
            Limits.checkParts(++parts);
        }
    }

    private void count(long bytes) {
        weight += bytes;
        Limits.checkSize(weight);
    }
}
