package io.klaimflow.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Optional;

/** The signature of the Standard Webhooks specification, for both those who send and those who receive. */
public final class StandardWebhooks {
    public static final String ID = "webhook-id";
    public static final String TIMESTAMP = "webhook-timestamp";
    public static final String SIGNATURE = "webhook-signature";

    /** What a secret must be, for messages. */
    public static final String SECRET_FORM = "base64, with or without whsec_ before it";

    private StandardWebhooks() {}

    /** Empty if the secret is not of {@link #SECRET_FORM}. */
    public static Optional<byte[]> key(String secret) {
        try {
            return Optional.of(Base64.getDecoder().decode(secret.replaceFirst("^whsec_", "")))
                    .filter(key -> key.length > 0);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** One entry of the {@link #SIGNATURE} header. */
    public static String signature(byte[] key, String id, String timestamp, byte[] body) {
        byte[] head = (id + "." + timestamp + ".").getBytes(UTF_8);
        return "v1," + Base64.getEncoder().encodeToString(Hmac.sha256(key, head, body));
    }
}
