package io.klaimflow.connectors.http;

import io.klaimflow.connectors.Bodies;
import io.klaimflow.lang.value.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/**
 * What has come back.
 *
 * @param headers by name, whatever its case
 * @param body as it was sent, and cut off after one byte more than {@code maxBytes}
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
record Response(int status, Map<String, List<String>> headers, byte[] body, int maxBytes) {
    boolean isSuccess() {
        return status / 100 == 2;
    }

    /** @throws Failure if the body is too large, or is not text */
    String text() {
        return Bodies.text(capped(decoded(capped(body))), header("Content-Type"));
    }

    /** We ask for no compression, but HTTP allows a server to use it all the same. */
    private byte[] decoded(byte[] bytes) {
        String coding = header("Content-Encoding").toLowerCase(Locale.ROOT);
        if (bytes.length == 0 || !List.of("gzip", "x-gzip", "deflate").contains(coding)) {
            return bytes;
        }
        InputStream packed = new ByteArrayInputStream(bytes);
        try (InputStream in =
                coding.equals("deflate") ? new InflaterInputStream(packed) : new GZIPInputStream(packed)) {
            return in.readNBytes(maxBytes + 1);
        } catch (IOException e) {
            throw new Failure("it is not valid " + coding);
        }
    }

    private byte[] capped(byte[] bytes) {
        if (bytes.length > maxBytes) {
            throw new Failure("it is larger than the " + maxBytes + " bytes that " + Replies.MAX_REPLY + " allows");
        }
        return bytes;
    }

    private String header(String name) {
        return headers.getOrDefault(name, List.of("")).get(0);
    }
}
