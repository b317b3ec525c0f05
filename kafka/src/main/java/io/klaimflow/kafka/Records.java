package io.klaimflow.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.site.Feed;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Between records and {@code (key, value)} tuples. */
final class Records {
    /** A dead letter keeps this much of a record, which even with every byte escaped is within the limit of a value. */
    private static final int KEPT_KEY_BYTES = 64 << 10;

    private static final int KEPT_VALUE_BYTES = 1 << 20;

    private Records() {}

    /** Throws a {@link Failure} if the tuple has another form. */
    static ProducerRecord<byte[], byte[]> record(String topic, List<Value> tuple) {
        if (tuple.size() != 2) {
            throw new Failure("a topic takes tuples of two fields, a key and a value");
        }
        byte[] value = Json.write(tuple.get(1)).getBytes(UTF_8);
        if (tuple.get(0) instanceof Value.Str key) {
            return new ProducerRecord<>(topic, key.value().getBytes(UTF_8), value);
        } else if (tuple.get(0) instanceof Value.Null) {
            return new ProducerRecord<>(topic, value);
        }
        throw new Failure("a record's key must be a string or null");
    }

    static Feed.Entry entry(ConsumerRecord<byte[], byte[]> record) {
        try {
            List<Value> tuple =
                    List.of(field("key", record.key(), Records::string), field("value", record.value(), Json::parse));
            Limits.checkTuple(tuple);
            return new Feed.Tuple(tuple);
        } catch (Failure failure) {
            Map<String, Value> input = new HashMap<>();
            keep("key", record.key(), KEPT_KEY_BYTES, input);
            keep("value", record.value(), KEPT_VALUE_BYTES, input);
            return new Feed.Garbled(
                    Json.write(Value.Obj.of(input)),
                    "the record at offset " + record.offset() + " of partition " + record.partition() + " is no tuple: "
                            + failure.reason());
        }
    }

    private static Value field(String name, byte @Nullable [] bytes, Function<String, Value> reading) {
        try {
            return bytes == null ? Value.NULL : reading.apply(text(bytes));
        } catch (Failure failure) {
            throw new Failure("in its " + name + ", " + failure.reason());
        }
    }

    private static void keep(String name, byte @Nullable [] bytes, int most, Map<String, Value> input) {
        if (bytes == null) {
            input.put(name, Value.NULL);
            return;
        }
        byte[] kept = Arrays.copyOf(bytes, Math.min(bytes.length, most));
        String label = kept.length < bytes.length ? name + "Start" : name;
        try {
            input.put(label, string(text(kept)));
        } catch (Failure noString) {
            input.put(label + "Base64", new Value.Str(Base64.getEncoder().encodeToString(kept)));
        }
    }

    private static Value string(String text) {
        return new Value.Str(Values.storable(text));
    }

    private static String text(byte[] bytes) {
        Limits.checkSize(bytes.length);
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new Failure("not valid UTF-8");
        }
    }
}
