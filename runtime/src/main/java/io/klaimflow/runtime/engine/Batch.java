package io.klaimflow.runtime.engine;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Numbered instances on their way down a flow.
 *
 * @param token random: it tells this batch from one with the same txid that a restored source made
 * @param previousToken the token of the batch before
 * @param retired the source had retired the batches up to this one when it sent the batch
 * @param payload the instances, as they are journalled
 */
@SuppressWarnings("ArrayRecordComponent") // Batches are never compared.
public record Batch(String stream, long txid, long token, long previousToken, long retired, byte[] payload) {
    public Batch with(byte[] newPayload) {
        return new Batch(stream, txid, token, previousToken, retired, newPayload);
    }

    public byte[] toBytes() {
        byte[] name = stream.getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(4 * Long.BYTES + Integer.BYTES + name.length + payload.length)
                .putLong(txid)
                .putLong(token)
                .putLong(previousToken)
                .putLong(retired)
                .putInt(name.length)
                .put(name)
                .put(payload)
                .array();
    }

    public static Batch fromBytes(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        long txid = in.getLong();
        long token = in.getLong();
        long previousToken = in.getLong();
        long retired = in.getLong();
        byte[] name = new byte[in.getInt()];
        in.get(name);
        byte[] payload = new byte[in.remaining()];
        in.get(payload);
        return new Batch(new String(name, StandardCharsets.UTF_8), txid, token, previousToken, retired, payload);
    }
}
