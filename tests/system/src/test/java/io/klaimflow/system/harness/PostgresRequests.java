package io.klaimflow.system.harness;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Splits what a client sends to PostgreSQL, without TLS, into requests. It follows prepared statements, because the
 * driver soon sends only their names.
 */
final class PostgresRequests {
    /** The messages up to a point where the client may wait for an answer, and the SQL that they run. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Request(byte[] bytes, String sql) {}

    /** Parse, Bind, Describe, Execute and Close, which a Sync follows. */
    private static final String CONTINUED = "PBDEC";

    private static final int PROTOCOL_VERSION = 3;

    private final DataInputStream in;
    private final Map<String, String> prepared = new HashMap<>();
    private boolean started;

    PostgresRequests(InputStream in) {
        this.in = new DataInputStream(new BufferedInputStream(in));
    }

    Request next() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream copy = new DataOutputStream(bytes);
        if (!started) {
            // The start-up message has no type, nor has a question about encryption before it.
            started = ByteBuffer.wrap(body(copy)).getShort() == PROTOCOL_VERSION;
            return new Request(bytes.toByteArray(), "");
        }
        List<String> statements = new ArrayList<>();
        byte type;
        do {
            type = in.readByte();
            copy.write(type);
            String[] strings = new String(body(copy), StandardCharsets.UTF_8).split("\0", 3);
            switch (type) {
                case 'P' -> prepared.put(strings[0], strings[1]);
                case 'B' -> statements.add(prepared.get(strings[1]));
                case 'Q' -> statements.add(strings[0]);
                default -> {}
            }
        } while (CONTINUED.indexOf(type) >= 0);
        return new Request(bytes.toByteArray(), String.join(";", statements));
    }

    private byte[] body(DataOutputStream copy) throws IOException {
        int length = in.readInt();
        byte[] body = new byte[length - Integer.BYTES];
        in.readFully(body);
        copy.writeInt(length);
        copy.write(body);
        return body;
    }
}
