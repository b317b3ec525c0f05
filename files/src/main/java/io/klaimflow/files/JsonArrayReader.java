package io.klaimflow.files;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a tuple from each element of the one array that a file holds. One object in its place is one tuple. */
public final class JsonArrayReader implements TupleReader {
    private static final String LINES_HINT = "; for a value on each line, use --input-format jsonl";

    private final JsonParser parser;
    private final boolean array;
    private long elements;

    public JsonArrayReader(TextSource text) {
        try {
            parser = Json.factory().createParser(text.open());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        JsonToken first = nextToken();
        array = first == JsonToken.START_ARRAY;
        if (!array && first != JsonToken.START_OBJECT) {
            throw new BadInput(line(), "a JSON file must be one array of tuples, or one object" + LINES_HINT);
        }
    }

    @Override
    public @Nullable List<Value> read() {
        if (array ? nextToken() == JsonToken.END_ARRAY : elements > 0) {
            if (nextToken() != null) {
                throw new BadInput(line(), "more text follows the " + (array ? "array" : "object") + LINES_HINT);
            }
            return null;
        }
        elements++;
        try {
            return Json.asTuple(Json.read(parser));
        } catch (Failure e) {
            throw new BadInput(line(), (array ? "element " + elements + ": " : "") + e.reason());
        }
    }

    private @Nullable JsonToken nextToken() {
        try {
            return parser.nextToken();
        } catch (JsonProcessingException e) {
            // What Jackson says after the cause is about its own classes and settings.
            String cause = e.getOriginalMessage()
                    .replaceFirst("(?s)(: enable `| \\((start marker|for |not recognized|\\d+\\) exceeds)).*", "");
            String place = array && elements > 0 ? " after element " + elements : "";
            throw new BadInput(line(), "not valid JSON" + place + ": " + cause);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long line() {
        return parser.currentLocation().getLineNr();
    }
}
