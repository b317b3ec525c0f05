package io.klaimflow.connectors.http;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.SiteSettings;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a response means for its call. */
record Replies(int maxBytes) {
    static final String MAX_REPLY = "max_reply";

    private static final String SIZES = "a size from 1B to 8MiB, such as \"64KiB\"";
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\\s\";]+)");
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    static Replies of(SiteSettings site) {
        long bytes = site.matching(MAX_REPLY, "([1-9][0-9]{0,8}) ?(B|KiB|MiB|)", SIZES)
                .map(size -> Long.parseLong(size.group(1))
                        << switch (size.group(2)) {
                            case "KiB" -> 10;
                            case "MiB" -> 20;
                            default -> 0;
                        })
                .orElse((long) Limits.MAX_VALUE_BYTES);
        if (bytes > Limits.MAX_VALUE_BYTES) {
            throw site.wrong(MAX_REPLY, "must be " + SIZES);
        }
        return new Replies((int) bytes);
    }

    /** Present if the status asks for another attempt. The body is left out of the cause, since an error page may repeat the request's headers. */
    static Optional<Service.Setback> setback(int status, HttpHeaders headers) {
        return Service.reachOf(status)
                .map(reach -> new Service.Setback(
                        "status " + status,
                        reach,
                        RetryAfter.pause(headers, Instant.now()),
                        List.of(Value.Num.of(status))));
    }

    /** @param body empty if it was over the cap */
    Service.Outcome outcome(int status, HttpHeaders headers, Optional<byte[]> body) {
        Service.Setback setback = setback(status, headers).orElse(null);
        try {
            byte[] bytes = body.orElseThrow(
                    () -> new Failure("it is larger than the " + maxBytes + " bytes that " + MAX_REPLY + " allows"));
            List<Value> tuple = List.of(Value.Num.of(status), value(text(bytes, charset(headers))));
            Limits.checkTuple(tuple);
            return setback == null
                    ? new Service.Reply(tuple, status / 100 == 2)
                    : new Service.Setback(setback.cause(), setback.reach(), setback.pause(), tuple);
        } catch (Failure unusable) {
            return setback != null
                    ? setback
                    : new Service.Rejection(
                            "it answered with status " + status + ", but the body cannot be used: " + unusable.reason(),
                            true);
        }
    }

    private static Value value(String text) {
        return isJson(text) ? Json.parse(text) : new Value.Str(Values.storable(text));
    }

    /** By syntax alone: JSON that is over a limit is an error, and must not pass for a string. */
    private static boolean isJson(String text) {
        try (JsonParser parser = Json.factory().createParser(text)) {
            return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
        } catch (StreamConstraintsException e) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static String text(byte[] bytes, Charset charset) {
        try {
            String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new Failure("it is not text in " + charset);
        }
    }

    private static Charset charset(HttpHeaders headers) {
        Matcher named = CHARSET.matcher(headers.firstValue("Content-Type").orElse(""));
        try {
            return named.find() ? Charset.forName(named.group(1)) : StandardCharsets.UTF_8;
        } catch (IllegalArgumentException unknown) {
            return StandardCharsets.UTF_8;
        }
    }
}
