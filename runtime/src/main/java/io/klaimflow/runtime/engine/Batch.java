package io.klaimflow.runtime.engine;

import io.klaimflow.runtime.instance.BatchPayload;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Numbered instances on their way down a flow.
 *
 * @param token tells this batch from one with the same txid that a restored store sent. A source draws it at random, and each
 *     later stage derives its own.
 * @param previousToken the token that the same sender gave the batch before
 * @param retired the source had retired the batches up to this one when it sent the batch
 * @param payload the instances, as they are journalled
 */
@SuppressWarnings("ArrayRecordComponent") // Batches are never compared.
public record Batch(String stream, long txid, long token, long previousToken, long retired, byte[] payload) {
    /**
     * What a stage sends on. Its token depends on all that the stage has taken and made in the stream, so a stage that was
     * restored cannot pass off other output as what it sent before.
     *
     * @param onwardToken the token of the stage's output of the batch before
     */
    public Batch onward(long onwardToken, byte[] output) {
        long derived = (onwardToken * 31 + token) * 31 + BatchPayload.checksum(output);
        return new Batch(stream, txid, derived, onwardToken, retired, output);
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
