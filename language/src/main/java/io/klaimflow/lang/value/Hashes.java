package io.klaimflow.lang.value;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Hashes that are the same in every JVM, and so can be stored. */
public final class Hashes {
    private Hashes() {}

    /** The SHA-256 of the text in UTF-8. */
    public static byte[] sha256(String text) {
        return sha256().digest(text.getBytes(StandardCharsets.UTF_8));
    }

    /** An empty SHA-256 digest, for what is hashed piece by piece. */
    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java platform has SHA-256", e);
        }
    }

    /** The first {@code chars} hex digits, of 64, of {@link #sha256}. */
    public static String hex(String text, int chars) {
        return HexFormat.of().formatHex(sha256(text)).substring(0, chars);
    }
}
