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

/** Reads a tuple from each element of the one array that a file holds. */
public final class JsonArrayReader implements TupleReader {
    private static final String LINES_HINT = "; for a value on each line, use --input-format jsonl";

    private final JsonParser parser;
    private long elements;

    public JsonArrayReader(TextSource text) {
        try {
            parser = Json.factory().createParser(text.open());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (nextToken() != JsonToken.START_ARRAY) {
            throw new BadInput(line(), "a JSON file must be one array of tuples" + LINES_HINT);
        }
    }

    @Override
    public @Nullable List<Value> read() {
        if (nextToken() == JsonToken.END_ARRAY) {
            if (nextToken() != null) {
                throw new BadInput(line(), "more text follows the array" + LINES_HINT);
            }
            return null;
        }
        elements++;
        try {
            return JsonLinesReader.tuple(Json.read(parser));
        } catch (Failure e) {
            throw new BadInput(line(), "element " + elements + ": " + e.reason());
        }
    }

    private @Nullable JsonToken nextToken() {
        try {
            return parser.nextToken();
        } catch (JsonProcessingException e) {
            // What Jackson says after the cause is about its own classes and settings.
            String cause = e.getOriginalMessage()
                    .replaceFirst("(?s)(: enable `| \\((start marker|for |not recognized|\\d+\\) exceeds)).*", "");
            throw new BadInput(
                    line(), "not valid JSON" + (elements == 0 ? "" : " after element " + elements) + ": " + cause);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long line() {
        return parser.currentLocation().getLineNr();
    }
}
