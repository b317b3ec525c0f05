package io.klaimflow.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.runtime.site.TopicHeaders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Between records and {@code (key, value, headers)} tuples. */
final class Records {
    /** A dead letter keeps this much of a record, which even with every byte escaped is within the limit of a value. */
    private static final int KEPT_KEY_BYTES = 64 << 10;

    private static final int KEPT_VALUE_BYTES = 1 << 20;
    private static final int KEPT_HEADER_BYTES = 64 << 10;

    /** At least what Kafka adds to a header, which is two lengths. */
    private static final int HEADER_FRAMING_BYTES = 8;

    /** What Kafka's client makes of bytes in a header's name that are not UTF-8. */
    private static final char REPLACEMENT_CHARACTER = 0xFFFD;

    private Records() {}

    /** Throws a {@link Failure} if the tuple has another form. */
    static ProducerRecord<byte[], byte[]> record(KafkaSite site, List<Value> tuple) {
        if (tuple.size() != 2 && tuple.size() != 3) {
            throw new Failure("a record has a key, a value and perhaps headers");
        }
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                site.topic(),
                site.formats().key().write(Formats.KEY, tuple.get(0)),
                site.formats().value().write(Formats.VALUE, tuple.get(1)));
        if (tuple.size() == 3) {
            TopicHeaders.of(tuple.get(2)).all().forEach(header -> record.headers()
                    .add(header.name(), header.value()));
        }
        return record;
    }

    static Feed.Entry entry(KafkaSite site, ConsumerRecord<byte[], byte[]> record) {
        Formats formats = site.formats();
        Value key;
        Value value;
        try {
            key = field(Formats.KEY, formats.key(), record.key());
            value = field(Formats.VALUE, formats.value(), record.value());
            Limits.checkTuple(List.of(key, value));
        } catch (Failure failure) {
            return garbled(record, "is no tuple: " + failure.reason());
        }
        TopicHeaders headers;
        List<Value> tuple;
        try {
            headers = headers(record);
            tuple = List.of(key, value, formats.listsHeaders() ? headers.asList() : headers.asObject());
            Limits.checkTuple(tuple);
        } catch (Failure failure) {
            return new Feed.Inexact(
                    List.of(key, value), garbled(record, "has headers that no tuple can hold: " + failure.reason()));
        }

        return formats.listsHeaders() || headers.isInOrderOfNames()
                ? new Feed.Tuple(tuple)
                : new Feed.Tuple(
                        tuple,
                        "an object of headers is written in the order of its names, and records of " + site.locality()
                                + " have theirs in another; to keep that, set sites." + site.locality()
                                + ".headers = \"list\"");
    }

    /** Of a record's parts, before any compression. */
    static long bytes(byte @Nullable [] key, byte @Nullable [] value, Iterable<Header> headers) {
        long bytes = length(key) + length(value);
        for (Header header : headers) {
            bytes += bytes(header);
        }
        return bytes;
    }

    private static long bytes(Header header) {
        return HEADER_FRAMING_BYTES + length(header.key().getBytes(UTF_8)) + length(header.value());
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    private static Value field(String part, Format format, byte @Nullable [] bytes) {
        try {
            return format.read(bytes);
        } catch (Failure failure) {
            throw new Failure("in its " + part + ", which the site reads as " + part + " = \"" + format.setting()
                    + "\", " + failure.reason());
        }
    }

    private static TopicHeaders headers(ConsumerRecord<byte[], byte[]> record) {
        List<TopicHeaders.Header> all = new ArrayList<>();
        for (Header header : record.headers()) {
            if (header.key().indexOf(REPLACEMENT_CHARACTER) >= 0) {
                throw new Failure("a name is not valid UTF-8");
            }
            all.add(new TopicHeaders.Header(header.key(), header.value()));
        }
        return new TopicHeaders(all);
    }

    private static Feed.Garbled garbled(ConsumerRecord<byte[], byte[]> record, String problem) {
        Map<String, Value> input = new HashMap<>();
        keep("key", record.key(), KEPT_KEY_BYTES, input);
        keep("value", record.value(), KEPT_VALUE_BYTES, input);
        keep(record.headers().toArray(), input);
        return new Feed.Garbled(
                Json.write(Value.Obj.of(input)),
                "the record at offset " + record.offset() + " of partition " + record.partition() + " " + problem);
    }

    private static void keep(Header[] headers, Map<String, Value> input) {
        List<Value> kept = new ArrayList<>();
        long room = KEPT_HEADER_BYTES;
        for (Header header : headers) {
            room -= bytes(header);
            if (room >= 0) {
                Map<String, Value> parts = new HashMap<>();
                keep("name", header.key().getBytes(UTF_8), KEPT_HEADER_BYTES, parts);
                keep("value", header.value(), KEPT_HEADER_BYTES, parts);
                kept.add(Value.Obj.of(parts));
            }
        }
        if (headers.length > 0) {
            input.put(room >= 0 ? "headers" : "headersStart", Value.Seq.of(kept));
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
            input.put(label, Format.TEXT.read(kept));
        } catch (Failure noString) {
            input.put(label + "Base64", Format.BASE64.read(kept));
        }
    }
}
