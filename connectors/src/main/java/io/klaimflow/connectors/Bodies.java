package io.klaimflow.connectors;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the body of an HTTP message. */
public final class Bodies {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\\s\";]+)");
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private Bodies() {}

    /**
     * The text in the charset that the type names, or else in UTF-8.
     *
     * @param contentType empty if there is none
     * @throws Failure if the bytes are not text in that charset
     */
    public static String text(byte[] bytes, String contentType) {
        Charset charset = charset(contentType);
        try {
            String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new Failure("it is not text in " + charset);
        }
    }

    /**
     * JSON is parsed, and any other text is a string.
     *
     * @throws Failure if it is over a limit of the language, or cannot be stored
     */
    public static Value value(String text) {
        return isJson(text) ? Json.parse(text) : new Value.Str(Values.storable(text));
    }

    /** By syntax alone: JSON that is over a limit is an error, and must not pass for a string. */
    public static boolean isJson(String text) {
        try (JsonParser parser = Json.factory().createParser(text)) {
            return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
        } catch (StreamConstraintsException e) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    public static Charset charset(String contentType) {
        Matcher named = CHARSET.matcher(contentType);
        try {
            return named.find() ? Charset.forName(named.group(1)) : StandardCharsets.UTF_8;
        } catch (IllegalArgumentException unknown) {
            return StandardCharsets.UTF_8;
        }
    }
}
